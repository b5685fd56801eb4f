# A range of two dimensions: the change in each bin since the frame before.
vars: {items: 24, output: "-"}
blocks:
  noise: {type: signal_source, wave: noise, format: f32}
  in: {type: head, items: "${items}"}
  range2d:
    type: opencl_kernel
    source: range2d.cl
    consume: 8
    produce: 8
    history: 8
    work_items: [8, 1]
  out: {type: print, path: "${output}"}
connect:
  - noise -> in -> range2d -> out
