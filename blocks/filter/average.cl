// The mean of LENGTH items, for a group of GROUP * EACH outputs, which is at
// most LENGTH. Their windows share a middle. Each adds to that the end of the
// items before it, and the start of those after it, so nothing is subtracted.

#define OUTPUTS (GROUP * EACH)
#define BATCH 256 // items to a partial sum, which keeps the rounding small

kernel __attribute__((reqd_work_group_size(GROUP, 1, 1)))
void average(FLOW_PARAMS) {
  local FLOW_IN before[OUTPUTS], after[OUTPUTS], early[GROUP], late[GROUP];
  const uint id = get_local_id(0), first = get_group_id(0) * OUTPUTS, last = FLOW_STEPS + LENGTH - 2;
  for (uint i = id; i < OUTPUTS; i += GROUP) {
    before[i] = FLOW_LOAD(first + i);
    after[i] = FLOW_LOAD(min(first + LENGTH + i, last)); // past the last, only for outputs that are not stored
  }
  FLOW_IN middle = 0;
  for (uint start = OUTPUTS; start < LENGTH; start += GROUP * BATCH) {
    FLOW_IN batch = 0;
    for (uint i = start + id; i < min(start + GROUP * BATCH, (uint)LENGTH); i += GROUP) batch += FLOW_LOAD(first + i);
    middle += batch;
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  // Running sums within a work-item's own outputs: down through before, and up through after.
  local FLOW_IN *down = before + id * EACH, *up = after + id * EACH;
  FLOW_IN falling = 0, rising = 0;
  for (uint k = 0; k < EACH; k++) {
    falling += down[EACH - 1 - k];
    down[EACH - 1 - k] = falling;
    const FLOW_IN x = up[k];
    up[k] = rising;
    rising += x;
  }
  early[id] = falling + middle;
  late[id] = rising + middle;
  barrier(CLK_LOCAL_MEM_FENCE);

  FLOW_IN others = middle;
  for (uint other = 0; other < GROUP; other++) {
    if (other != id) others += other < id ? late[other] : early[other];
  }
  for (uint k = 0; k < EACH; k++) down[k] += up[k] + others;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint i = id; i < OUTPUTS && first + i < FLOW_STEPS; i += GROUP) FLOW_STORE(first + i, before[i] * scale);
}
