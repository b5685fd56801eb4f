# Prints every fourth item from the kernel.
vars: {items: 8, output: printf.txt}
blocks:
  noise: {type: signal_source, wave: noise, format: f32}
  in: {type: head, items: "${items}"}
  printf:
    type: opencl_kernel
    source: printf.cl
  out: {type: print, path: "${output}"}
connect:
  - noise -> in -> printf -> out
