# The largest of each 64 items, found by sub-groups where the device has them.
vars: {items: 256, output: "-"}
blocks:
  noise: {type: signal_source, wave: noise, format: f32}
  in: {type: head, items: "${items}"}
  subgroups:
    type: opencl_kernel
    source: subgroups.cl
    consume: 64
    work_items: 64
    options: -cl-std=CL2.0
  out: {type: print, path: "${output}"}
connect:
  - noise -> in -> subgroups -> out
