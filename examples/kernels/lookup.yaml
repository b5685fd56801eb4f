# Tables as images, read with interpolation: a curve, and a cube of 2 by 2 by 2.
vars: {items: 8, output: "-"}
blocks:
  noise: {type: signal_source, wave: noise, format: f32}
  in: {type: head, items: "${items}"}
  lookup:
    type: opencl_kernel
    source: lookup.cl
    args:
      curve: [0, 1, 4, 9, 16]
      cube: [[[0, 1], [2, 3]], [[4, 5], [6, 7]]]
      smooth: {filter: linear, addressing: clamp_to_edge}
  out: {type: print, path: "${output}"}
connect:
  - noise -> in -> lookup -> out
