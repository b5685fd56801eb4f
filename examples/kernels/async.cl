kernel void reverse(global const float *in, global float *out) {
  local float tile[16];
  event_t fetched = async_work_group_copy(tile, in + 16 * get_group_id(0), 16, 0);
  wait_group_events(1, &fetched);
  out[get_global_id(0)] = tile[15 - get_local_id(0)];
}
