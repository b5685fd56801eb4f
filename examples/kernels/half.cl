kernel void shrink(global const float *in, global half *out, constant half *gain) {
  size_t i = get_global_id(0);
  vstore_half(in[i] * vload_half(0, gain), i, out);
}
