# The signal blocks with their parameters, to be planned.
blocks:
  voice: {type: signal_source, wave: noise, format: f32, rate: 48k, amplitude: 0.3, seed: 1}
  end:   {type: null_sink}

  dc:      {type: dc_blocker, cutoff: 20}
  treble:  {type: preemphasis, tau: 50us}
  low:     {type: iir, lowpass: 3k, order: 4}
  high:    {type: iir, highpass: 100}
  notch:   {type: iir, notch: 1k, bandwidth: 50}
  peak:    {type: iir, peak: 2k}
  kaiser:  {type: fir, taps: {lowpass: 5k, transition: 1k, attenuation: 70, gain: 2}}
  fixed:   {type: fir, taps: {highpass: 5k, window: hamming, count: 31}}
  band:    {type: fir, taps: {bandpass: [1k, 3k]}}
  stop:    {type: fir, taps: {bandstop: [1k, 3k]}}
  rrc:     {type: fir, taps: {rrc: 9600, rolloff: 0.5, span: 8}, interpolate: 2, decimate: 2}
  bell:    {type: fir, taps: {gaussian: 9600, bt: 0.3}}
  up:      {type: resample, interpolate: 3, decimate: 2, passband: 0.7, attenuation: 60}
  any:     {type: resample, ratio: 1.001, arbitrary: true}
  back:    {type: resample, rate: 48k}
  ssb:     {type: ssb_mod, sideband: lower, low: 300, high: 2.7k}
  speech:  {type: ssb_demod, sideband: lower, low: 300, high: 2.7k}
  hilbert: {type: hilbert, count: 129, attenuation: 70}
  side:    {type: fir, taps: {complex_bandpass: [-3k, 1k]}}
  air:     {type: channel_model, taps: [1, 0, [0.2, 0.1]], delay: 1e-5, ppm: 50, frequency: 300, noise: 0.05, seed: 2}
  hiss:    {type: noise, rms: 0.1, seed: 3}
  level:   {type: agc, target: 0.5, attack: 5ms, decay: 500ms, max_gain: 60}
  quiet:   {type: squelch, threshold: -40, hysteresis: 6, tau: 10ms}
  lock:    {type: pll, frequency: 1k, bandwidth: 50, range: 20, output: baseband}
  clock:   {type: symbol_sync, baud: 9600, bandwidth: 50, tolerance: 0.02}
  turn:    {type: costas, modulation: qpsk, bandwidth: 100, range: 500}
  bits:    {type: slicer, modulation: qpsk}
  word:    {type: sync_word, word: 0x7CD215D8, errors: 2, inverted: true, key: start}
  marks:   {type: labels_to_messages, keys: [start], values_only: true}
  show:    {type: message_print, prefix: "at: "}

  iq:       {type: signal_source, rate: 48k, frequency: 1k}
  bank:     {type: channelizer, channels: 4, oversample: 2, taps: {lowpass: 6k}}
  one:      {type: select_channel, channel: 1, spacing: 12k}
  envelope: {type: am_demod, tau: 20ms}
  flat:     {type: deemphasis}
  decibels: {type: db, amplitude: true}
  welch:    {type: spectrum, size: 256, window: kaiser, beta: 6, average: 4, overlap: 0.5, db: true}
  table:    {type: print, path: table.txt, header: levels, decimals: 1}

  sound:   {type: fm_audio, signal: iq}
  packets: {type: ax25, baud: 1200}
  pages:   {type: pocsag, baud: 512, text: alpha}
  bursts:  {type: bursts, threshold: 10, gap: 20ms, longest: 1s}
  cut:     {type: stream_to_packets, bursts: true, metadata: {site: roof}}
  joined:  {type: packets_to_stream, format: cf32, rate: 48k, frequency: 433.92M, bursts: true}
  hop:     {type: message_strobe, values: [1k, 2k], period: 5s, count: 4}
  once:    {type: message_strobe, value: 0.5, count: 1}
  records: {type: signal_source, format: u8}
  frames:  {type: adsb_check, rate: 2M, fix: 2, json: true, replies: true}
  end2:    {type: null_sink}
  end3:    {type: null_sink}
  end4:    {type: null_sink}
  end5:    {type: null_sink}
connect:
  - voice -> dc -> treble -> low -> high -> notch -> peak -> kaiser -> fixed -> band -> stop -> rrc -> bell -> up -> any -> back
  - back -> ssb -> speech -> hilbert -> side -> air -> hiss -> level -> quiet -> lock -> clock -> turn -> bits -> word -> marks -> show
  - iq -> bank -> one -> envelope -> flat -> decibels -> welch -> table
  - iq -> sound -> packets -> end
  - sound -> pages -> end2
  - iq -> bursts
  - bursts.text -> end3
  - bursts.cut -> cut -> joined -> end4
  - hop -> iq.frequency
  - once -> iq.amplitude
  - records -> frames -> end5
