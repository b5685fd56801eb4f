# Two kernels as one block: the mean of each 16 items, and then its removal.
vars: {items: 32, output: "-"}
blocks:
  noise: {type: signal_source, wave: noise, format: f32}
  in: {type: head, items: "${items}"}
  stages:
    type: opencl_kernel
    source: stages.cl
    consume: 16
    produce: 16
    scratch: {means: 1}
    kernel: measure
    then: [{kernel: centre, work_items: 16}]
  out: {type: print, path: "${output}"}
connect:
  - noise -> in -> stages -> out
