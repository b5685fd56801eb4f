// The window starts with one item of history, which is channels elements.
kernel void fm_demod(FLOW_PARAMS) {
  const size_t i = get_global_id(0);
  FLOW_STORE(i, gain * carg(cmul(FLOW_LOAD(i + channels), conj(FLOW_LOAD(i)))));
}
