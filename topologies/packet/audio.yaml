# The audio of one narrow FM channel at 48 kHz, from IQ or from demodulated audio.
vars: {offset: 0, width: 20k, signal: auto}
ports:
  inputs: {in: float}
  outputs: {out: audio}
blocks:
  float: {type: convert, to: cf32}
  tune: {type: mixer, frequency: "${-offset}"}
  resample: {type: resample, rate: 48k}
  channel: {type: fir, taps: {lowpass: "${width / 2}", transition: 4k}}
  audio: {type: fm_audio, signal: "${signal}"}
connect:
  - float -> tune -> resample -> channel -> audio
