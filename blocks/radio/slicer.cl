kernel void slicer(FLOW_PARAMS) {
  const size_t i = get_global_id(0);
  const float2 x = (float2)(FLOW_LOAD(i)) - level;
#if QPSK
  FLOW_STORE(2 * i, (uchar)(x.x > 0));
  FLOW_STORE(2 * i + 1, (uchar)(x.y > 0));
#elif PAM4
  FLOW_STORE(2 * i, (uchar)(x.x > 0));
  FLOW_STORE(2 * i + 1, (uchar)(fabs(x.x) < outer));
#else
  FLOW_STORE(i, (uchar)(x.x > 0));
#endif
}
