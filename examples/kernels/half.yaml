# Stores samples as halves, which travel as u16. No extension is needed.
vars: {items: 8, output: "-"}
blocks:
  noise: {type: signal_source, wave: noise, format: f32}
  in: {type: head, items: "${items}"}
  half:
    type: opencl_kernel
    source: half.cl
    args: {gain: [0.1]}
  out: {type: print, path: "${output}"}
connect:
  - noise -> in -> half -> out
