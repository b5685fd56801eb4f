# Runs SPIR-V, or with --set binary=FILE a program that a driver compiled.
vars: {items: 8, output: "-", binary: binary.spv}
blocks:
  noise: {type: signal_source, wave: noise, format: f32}
  in: {type: head, items: "${items}"}
  binary:
    type: opencl_kernel
    code: kernel void scale(global const float *in, global float *out, float gain);
    binary: "${binary}"
    args: {gain: 0.5}
  out: {type: print, path: "${output}"}
connect:
  - noise -> in -> binary -> out
