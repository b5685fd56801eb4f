# A 3 by 3 convolution of a spectrogram, as images: a row for each frame.
vars: {items: 64, output: "-"}
blocks:
  noise: {type: signal_source, wave: noise, format: cf32}
  head: {type: head, items: "${items}"}
  fft: {type: fft, size: 16, device: cpu}
  in: {type: power, device: cpu}
  blur:
    type: opencl_kernel
    source: blur.cl
    consume: 16
    produce: 16
    history: 32
    work_items: [16, 1]
    args:
      weights: [[0.05, 0.1, 0.05], [0.1, 0.3, 0.1], [0.05, 0.2, 0.05]]
  out: {type: print, path: "${output}"}
connect:
  - noise -> head -> fft -> in -> blur -> out
