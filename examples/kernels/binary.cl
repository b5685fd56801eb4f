// binary.spv is made by:
//   clang -c -target spir64 -cl-std=CL1.2 -O2 -emit-llvm binary.cl
//   llvm-spirv --spirv-max-version=1.0 binary.bc
kernel void scale(global const float *in, global float *out, float gain) {
  out[get_global_id(0)] = in[get_global_id(0)] * gain;
}
