// The real part of a complex filter on each channel. taps are conjugated, and
// oldest first, as the window is.
kernel void ssb_demod(FLOW_PARAMS, uint channels, global const float2 *restrict taps, uint count) {
  const size_t i = get_global_id(0);
  float2 sum = 0;
  for (uint j = 0; j < count; j++) sum += taps[j] * FLOW_LOAD(i + (size_t)j * channels);
  FLOW_STORE(i, sum.x + sum.y);
}
