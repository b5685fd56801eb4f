kernel void measure(global const float *in, global float *means) {
  size_t step = get_global_id(0);
  float sum = 0;
  for (int i = 0; i < 16; i++) sum += in[16 * step + i];
  means[step] = sum / 16;
}

kernel void centre(global const float *in, global const float *means, global float *out) {
  size_t i = get_global_id(0);
  out[i] = in[i] - means[i / 16];
}
