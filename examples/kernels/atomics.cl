kernel void histogram(global const float *in, global uint *out) {
  local uint bins[4];
  size_t id = get_local_id(0);
  if (id < 4) bins[id] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  atomic_inc(&bins[clamp((int)floor(2 * in[get_global_id(0)]) + 2, 0, 3)]);
  barrier(CLK_LOCAL_MEM_FENCE);
  if (id < 4) out[4 * get_group_id(0) + id] = bins[id];
}
