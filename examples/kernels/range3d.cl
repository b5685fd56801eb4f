kernel void transpose(global const float *in, global float *out) {
  size_t x = get_global_id(0), y = get_global_id(1), step = get_global_id(2);
  size_t width = get_global_size(0), height = get_global_size(1);
  out[(step * width + x) * height + y] = in[(step * height + y) * width + x];
}
