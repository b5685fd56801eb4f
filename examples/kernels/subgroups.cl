kernel void largest(global const float *in, global float *out) {
  local float best[64];
  float most = sub_group_reduce_max(in[get_global_id(0)]);
  if (get_sub_group_local_id() == 0) best[get_sub_group_id()] = most;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (get_local_id(0) > 0) return;
  for (uint i = 1; i < get_num_sub_groups(); i++) most = max(most, best[i]);
  out[get_group_id(0)] = most;
}
