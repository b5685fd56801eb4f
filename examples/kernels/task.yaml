# A recursion, run by a single work-item.
vars: {items: 8, output: "-"}
blocks:
  noise: {type: signal_source, wave: noise, format: f32}
  in: {type: head, items: "${items}"}
  task:
    type: opencl_kernel
    source: task.cl
    work_items: task
    state: {level: 1}
    args: {alpha: 0.25}
  out: {type: print, path: "${output}"}
connect:
  - noise -> in -> task -> out
