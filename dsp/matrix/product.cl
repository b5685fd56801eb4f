// Multiplies frames of INPUTS by a matrix of OUTPUTS rows. A work-item keeps the sums
// of OWN_FRAMES by OWN_OUTPUTS in registers, and a group is DOWN by ACROSS of those.
// It takes DEPTH inputs at a time through local memory, and loads the next meanwhile.
// A long frame is done in PARTS of RUN inputs, whose sums the next kernel adds.
#define FRAMES (DOWN * OWN_FRAMES)
#define BREADTH (ACROSS * OWN_OUTPUTS)
#define FRAME_LOADS CEIL_DIV(FRAMES * DEPTH, GROUP_SIZE)
#define WEIGHT_LOADS CEIL_DIV(BREADTH * DEPTH, GROUP_SIZE)

// Fetches the inputs from k on. Those past the end are zeros, and other places past an edge repeat the last.
#define FETCH(k) \
  EACH(j, FRAME_LOADS) { \
    const uint i = id + j * GROUP_SIZE, input = (k) + i % DEPTH; \
    const FLOW_IN x = FLOW_LOAD(min(first + i / DEPTH, last) * INPUTS + (WHOLE ? input : min(input, end - 1))); \
    next_frames[j] = WHOLE || input < end ? x : 0; \
  } \
  EACH(j, WEIGHT_LOADS) { \
    const uint i = id + j * GROUP_SIZE, input = (k) + i % DEPTH; \
    const FLOW_IN w = WEIGHT(step, min(left + i / DEPTH, OUTPUTS - 1) * INPUTS + (WHOLE ? input : min(input, end - 1))); \
    next_weights[j] = WHOLE || input < end ? w : 0; \
  }
#define WHOLE (INPUTS % DEPTH == 0 && RUN % DEPTH == 0)

// On a CPU, unrolling the terms too would only slow the compiler.
#if ON_CPU
#define EACH_TERM EACH_IN_TURN
#else
#define EACH_TERM EACH
#endif

GROUP_KERNEL product(FLOW_PARAMS) {
  // The padding spreads a column over the banks, and keeps rows aligned for wide loads.
  local FLOW_IN frames[DEPTH][FRAMES + PADDING] __attribute__((aligned(16)));
  local FLOW_IN rows[DEPTH][BREADTH + PADDING] __attribute__((aligned(16)));
  const uint id = LOCAL_ID, across = id % ACROSS, down = id / ACROSS, group = get_group_id(0);
  const uint left = group % CEIL_DIV(OUTPUTS, BREADTH) * BREADTH, job = group / CEIL_DIV(OUTPUTS, BREADTH);
  const uint part = job % PARTS, tile = job / PARTS, end = min(INPUTS, (part + 1) * RUN);
#if ITEMS // a tile has the weights of one step
  const uint step = tile / CEIL_DIV(ITEMS, FRAMES), last = (step + 1) * ITEMS - 1;
  const uint first = step * ITEMS + tile % CEIL_DIV(ITEMS, FRAMES) * FRAMES;
#else
  const uint first = tile * FRAMES, last = FLOW_STEPS - 1;
#endif

  FLOW_IN sums[OWN_FRAMES][OWN_OUTPUTS], next_frames[FRAME_LOADS], next_weights[WEIGHT_LOADS];
  EACH(n, OWN_FRAMES) EACH(m, OWN_OUTPUTS) sums[n][m] = 0;
  FETCH(part * RUN)
  _Pragma("unroll 1") for (uint from = part * RUN; from < end; from += DEPTH) {
    EACH(j, FRAME_LOADS) {
      const uint i = id + j * GROUP_SIZE;
      if (FRAMES * DEPTH % GROUP_SIZE == 0 || i < FRAMES * DEPTH) frames[i % DEPTH][i / DEPTH] = next_frames[j];
    }
    EACH(j, WEIGHT_LOADS) {
      const uint i = id + j * GROUP_SIZE;
      if (BREADTH * DEPTH % GROUP_SIZE == 0 || i < BREADTH * DEPTH) rows[i % DEPTH][i / DEPTH] = next_weights[j];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (from + DEPTH < end) { FETCH(from + DEPTH) }
    EACH_TERM(k, DEPTH) {
      FLOW_IN w[OWN_OUTPUTS];
      EACH(m, OWN_OUTPUTS) w[m] = rows[k][across + m * ACROSS];
      EACH(n, OWN_FRAMES) {
        const FLOW_IN x = frames[k][down * OWN_FRAMES + n];
        EACH(m, OWN_OUTPUTS) sums[n][m] = add_product(sums[n][m], x, w[m]);
      }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  EACH(n, OWN_FRAMES) EACH(m, OWN_OUTPUTS) {
    const uint frame = first + down * OWN_FRAMES + n, output = left + across + m * ACROSS;
    if (frame <= last && output < OUTPUTS) FLOW_STORE(((size_t)frame * PARTS + part) * OUTPUTS + output, sums[n][m]);
  }
}
