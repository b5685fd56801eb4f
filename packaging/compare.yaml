# Host blocks whose output scripts/test-install.sh compares between processors.
blocks:
  noise: {type: signal_source, wave: noise, format: cf32, rate: 1M}
  head: {type: head, items: 64Ki}
  tune: {type: mixer, frequency: 123k}
  channel: {type: fir, taps: {lowpass: 100k, transition: 20k}, decimate: 4}
  fft: {type: fft, size: 1024, window: hann}
  power: {type: power}
  out: {type: file_sink, path: "-"}
connect:
  - noise -> head -> tune -> channel -> fft -> power -> out
