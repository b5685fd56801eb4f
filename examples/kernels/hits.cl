kernel void rises(global const float *in, global ulong *out, global uint *found, float level, ulong first_item) {
  size_t i = get_global_id(0);
  if (in[i] <= level && in[i + 1] > level) {
    out[i] = first_item + i;
    found[i] = 1;
  }
}
