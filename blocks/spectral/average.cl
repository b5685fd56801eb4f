// Each output element is the mean power of a bin over the segments of a step.
// A group has ACROSS bins, and PARTS work-items for each.
kernel __attribute__((reqd_work_group_size(ACROSS * PARTS, 1, 1)))
void average(FLOW_PARAMS) {
  const uint id = get_local_id(0), part = id / ACROSS, count = FLOW_STEPS * BINS;
  const uint i = get_group_id(0) * ACROSS + id % ACROSS;
  const uint step = min(i, count - 1) / BINS, bin = min(i, count - 1) % BINS;
  const size_t first = (size_t)step * segments * SIZE + (REAL ? bin : (bin + SIZE - SIZE / 2) % SIZE);

  // Sums of short runs keep the rounding of a long average small.
  float sum = 0, lost = 0;
  for (uint from = part; from < segments; from += 16 * PARTS) {
    float run = -lost;
    for (uint s = from; s < min(segments, from + 16 * PARTS); s += PARTS) run += FLOW_LOAD(first + (size_t)s * SIZE);
    const float next = sum + run;
    lost = isfinite(next) ? (next - sum) - run : 0;
    sum = next;
  }
#if PARTS > 1
  local float sums[ACROSS * PARTS];
  sums[id] = sum;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (part == 0)
    for (uint p = 1; p < PARTS; p++) sum += sums[id + p * ACROSS];
#endif

  float mean = sum * (bin != 0 && 2 * bin != SIZE ? 1 + 3 * REAL : 1) / segments;
  if (DB) mean = 10 * log10(mean < LEAST ? LEAST : mean);
  if (part == 0 && i < count) FLOW_STORE(i, mean);
}
