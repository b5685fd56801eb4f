# Aircraft messages (Mode S and ADS-B) from 1090 MHz at 2 MS/s, one *HEX; line a frame.
#
#   flowrun topologies/adsb.yaml --set input=recording.cu8
#   rtl_sdr -f 1090e6 -s 2e6 - | flowrun topologies/adsb.yaml
#
# The three kernels use integers only, so every device gives the same lines.
# The samples stay on the device: 16 bytes come back for every 256 sent.
vars:
  input: "-"
  output: "-"
  replies: false   # true adds radar replies from aircraft already heard

blocks:
  in: {type: file_source, path: "${input}", format: cu8, rate: 2M, frequency: 1090M}

  magnitude: {type: opencl_kernel, source: adsb/magnitude.cl}

  # Looks back over a preamble (16 samples) and the frame's first bit (2).
  preamble: {type: opencl_kernel, source: adsb/preamble.cl, history: 17}

  # Looks back over a long frame's bits (224 samples). Padding the last step
  # keeps a frame that ends with the file.
  slice:
    type: opencl_kernel
    source: adsb/slice.cl
    consume: 128
    produce: 16
    history: 223
    tail: pad

  check: {type: adsb_check, replies: "${replies}"}
  out: {type: file_sink, path: "${output}"}

connect:
  - in -> magnitude -> preamble -> slice.score
  - magnitude -> slice.level
  - slice -> check -> out
