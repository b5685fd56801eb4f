kernel void peak(global const float *in, global float *out, int items) {
  size_t i = get_global_id(0);
  float most = in[i * items];
  for (int j = 1; j < items; j++) most = fmax(most, in[i * items + j]);
  out[i] = most;
}
