# Scalars, vectors, doubles and a constant table. The output has three lanes.
vars: {items: 8, output: "-"}
blocks:
  noise: {type: signal_source, wave: noise, format: f32}
  in: {type: head, items: "${items}"}
  types:
    type: opencl_kernel
    source: types.cl
    args: {powers: [1, 0.5, 0.25], scale: [1, 2, 3], shift: -2}
  out: {type: print, path: "${output}"}
connect:
  - noise -> in -> types -> out
