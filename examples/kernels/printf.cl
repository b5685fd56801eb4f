kernel void peek(global const float *in, global float *out, uint first_item) {
  uint i = get_global_id(0);
  if ((first_item + i) % 4 == 0) printf("item %u is %f\n", first_item + i, in[i]);
  out[i] = in[i];
}
