# A range of three dimensions: each step transposes 3 rows of 4.
vars: {items: 24, output: "-"}
blocks:
  noise: {type: signal_source, wave: noise, format: f32}
  in: {type: head, items: "${items}"}
  range3d:
    type: opencl_kernel
    source: range3d.cl
    consume: 12
    produce: 12
    work_items: [4, 3, 1]
  out: {type: print, path: "${output}"}
connect:
  - noise -> in -> range3d -> out
