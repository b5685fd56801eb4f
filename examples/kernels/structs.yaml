# A struct as an argument, and a stream of structs, which travel as u8[8].
vars: {items: 8, output: "-"}
blocks:
  noise: {type: signal_source, wave: noise, format: f32}
  in: {type: head, items: "${items}"}
  structs:
    type: opencl_kernel
    source: structs.cl
    args:
      limits: {kind: 7, range: [-0.5, 0.5]}
  out: {type: print, path: "${output}"}
connect:
  - noise -> in -> structs -> out
