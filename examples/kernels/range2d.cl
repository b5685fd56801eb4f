kernel void change(global const float *in, global float *out) {
  size_t bin = get_global_id(0), frame = get_global_id(1), bins = get_global_size(0);
  out[frame * bins + bin] = in[(frame + 1) * bins + bin] - in[frame * bins + bin];
}
