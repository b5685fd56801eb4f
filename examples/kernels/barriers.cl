kernel void largest(global const float *in, global float *out, local float *best) {
  size_t id = get_local_id(0);
  best[id] = in[get_global_id(0)];
  for (size_t span = get_local_size(0) / 2; span > 0; span /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (id < span) best[id] = max(best[id], best[id + span]);
  }
  if (id == 0) out[get_group_id(0)] = best[0];
}
