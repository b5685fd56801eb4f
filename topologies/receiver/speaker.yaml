# The back end of a receiver: f32 audio, or frames of it, as 16-bit samples.
# Standard output gets a WAV header, which tells a player the rate and channels.
vars:
  output:
  volume:

ports:
  inputs: {in: volume}

blocks:
  volume: {type: multiply_const, value: "${volume}"}
  samples: {type: convert, to: i16}
  out: {type: sink, path: "${output}", container: "${output == '-' ? 'wav' : 'auto'}"}

connect:
  - volume -> samples -> out
