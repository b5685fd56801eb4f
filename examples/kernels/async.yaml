# Reverses each 16 items, fetched by an asynchronous copy.
vars: {items: 32, output: "-"}
blocks:
  noise: {type: signal_source, wave: noise, format: f32}
  in: {type: head, items: "${items}"}
  async:
    type: opencl_kernel
    source: async.cl
    consume: 16
    produce: 16
    work_items: 16
  out: {type: print, path: "${output}"}
connect:
  - noise -> in -> async -> out
