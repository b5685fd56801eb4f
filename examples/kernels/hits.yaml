# A detector: only the indices at which the signal rises past a level leave the device.
vars: {items: 200, output: "-"}
blocks:
  noise: {type: signal_source, wave: noise, format: f32}
  in: {type: head, items: "${items}"}
  hits:
    type: opencl_kernel
    source: hits.cl
    history: 1
    counts: found
    args: {level: 0.9}
  out: {type: print, path: "${output}"}
connect:
  - noise -> in -> hits -> out
