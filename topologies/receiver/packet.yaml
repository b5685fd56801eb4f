# The audio of one narrow FM channel at 48 kHz, from IQ or from demodulated audio.
vars: {input: , format: , rate: , frequency: , gain: , offset: , width: , signal: }

ports:
  outputs: {out: audio}

blocks:
  tuner:
    type: tuner.yaml
    input: ${input}
    format: ${format}
    rate: ${rate}
    frequency: ${frequency}
    gain: ${gain}
    offset: ${offset}
    output_rate: 48k
    width: 38.4k   # wider than the channel, so that audio at a low rate keeps its tones
  channel: {type: fir, taps: {lowpass: "${width / 2}", transition: 4k}}
  audio: {type: fm_audio, signal: "${signal}"}

connect:
  - tuner -> channel -> audio
