// A filter on each of CHANNELS interleaved streams. Neighbouring work-items
// have neighbouring channels, so they read neighbouring elements with no tile.
kernel void channels(FLOW_PARAMS) {
  const size_t i = get_global_id(0), output = i / CHANNELS;
  const ulong time = (ulong)output * DOWN;
  size_t at = ((TAPS - 1) / UP + time / UP) * CHANNELS + i % CHANNELS;
  FLOW_OUT sum = 0;
  for (uint j = time % UP; j < TAPS; j += UP, at -= CHANNELS) sum = add_product(sum, TAP_TABLE[j], FLOW_LOAD(at));
  FLOW_STORE(i, sum);
}
