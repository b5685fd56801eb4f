kernel void average(global const float *in, global float *out, global float *level, float alpha, uint n_items) {
  float y = *level;
  for (uint i = 0; i < n_items; i++) out[i] = y += alpha * (in[i] - y);
  *level = y;
}
