// A stage on a GPU. THREADS work-items share each column: they keep it in
// registers for a pass of pass.cl, and exchange it through local memory.

#define GROUP (COLUMNS * THREADS)

// A gap after every SKEW elements spreads a column over the banks of local memory.
#if SKEW
#define PLACE(i) ((i) + (i) / SKEW)
#else
#define PLACE(i) (i)
#endif

#if RUN
// Folds the group's frames into local memory. Frames that are TURNS apart read
// the same elements a row later, so a work-item takes one k of RUN such frames,
// and loads each element once for DEPTH rows of them all.
FLOW_INLINE void fold(FLOW_PARAMS, local float2 *shared) {
  const uint last = (FLOW_STEPS - 1) * HOP + ROWS * POINTS - 1;
  UNROLL for (uint from = 0; from < POINTS * COLUMNS / RUN; from += GROUP) {
    const uint job = from + get_local_id(0);
    if (job >= POINTS * COLUMNS / RUN) continue;
    const uint k = job % POINTS, run = job / POINTS;
    const uint column = (run - run % TURNS) * RUN + run % TURNS, frame = get_group_id(0) * COLUMNS + column;
    const uint at = frame * HOP + k;
    FLOW_IN sums[RUN];
    UNROLL for (int m = 0; m < RUN; m++) sums[m] = 0;
    _Pragma("unroll 1") for (uint row = 0; row < ROWS; row += DEPTH) {
      float h[DEPTH];
      UNROLL for (int d = 0; d < DEPTH; d++) h[d] = taps[(row + d) * POINTS + k];
      UNROLL for (int n = 0; n < RUN + DEPTH - 1; n++) {
        const FLOW_IN x = FLOW_LOAD(min(at + (row + n) * POINTS, last));
        UNROLL for (int m = 0; m < RUN; m++)
          if (m <= n && n - m < DEPTH) sums[m] += x * h[n - m];
      }
    }
    const uint i = (k + 2 * POINTS - ROTATION(frame)) % POINTS;
    UNROLL for (int m = 0; m < RUN; m++) shared[(column + m * TURNS) * PITCH + PLACE(i)] = WIDEN(sums[m]);
  }
}
#endif

kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void stage(FLOW_PARAMS) {
#if SHARED
  local float2 shared[COLUMNS * PITCH];
#endif
#if RUN
  fold(FLOW_ARGS, shared);
  barrier(CLK_LOCAL_MEM_FENCE);
#endif
  PASSES
}
