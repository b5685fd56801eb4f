# A histogram of each 64 items, in 4 bins from -1 to 1.
vars: {items: 256, output: "-"}
blocks:
  noise: {type: signal_source, wave: noise, format: f32}
  in: {type: head, items: "${items}"}
  atomics:
    type: opencl_kernel
    source: atomics.cl
    consume: 64
    produce: 4
    work_items: 64
  out: {type: print, path: "${output}"}
connect:
  - noise -> in -> atomics -> out
