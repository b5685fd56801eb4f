// Stores each element that gathered gives. A work-item has several loads in
// flight, since with one a GPU's memory is idle much of the time.
#define ELEMENT(i) gathered(FLOW_ARGS, (i) / LENGTH, (i) % LENGTH)

GROUP_KERNEL gather(FLOW_PARAMS) {
  const uint first = get_group_id(0) * (GROUP_SIZE * LOADS) + LOCAL_ID, end = FLOW_STEPS * PRODUCE;
#if GROUP_SIZE == 1
  for (uint i = first; i < min(first + LOADS, end); i++) FLOW_STORE(i, ELEMENT(i));
#else
  FLOW_IN values[LOADS];
  EACH(j, LOADS) values[j] = ELEMENT(min(first + j * GROUP_SIZE, end - 1));
  EACH(j, LOADS) if (first + j * GROUP_SIZE < end) FLOW_STORE(first + j * GROUP_SIZE, values[j]);
#endif
}
