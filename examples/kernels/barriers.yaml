# The largest of each 64 items, found by a work-group in local memory.
vars: {items: 256, output: "-"}
blocks:
  noise: {type: signal_source, wave: noise, format: f32}
  in: {type: head, items: "${items}"}
  barriers:
    type: opencl_kernel
    source: barriers.cl
    consume: 64
    work_items: 64
    args: {best: {local: 64}}
  out: {type: print, path: "${output}"}
connect:
  - noise -> in -> barriers -> out
