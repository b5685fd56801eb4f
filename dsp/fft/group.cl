// A stage on a GPU. A group keeps its columns in local memory, and transforms
// them there by decimation in frequency, in the passes of pass.cl and prime.cl.

// A column that does not fit goes to SLICES groups. Each does all of the first
// pass, and goes on with KEPT of the transforms that this splits it into.
#define SLICE ((uint)get_group_id(0) % SLICES)
#define BIN(k) (SLICES > 1 ? ((k) / KEPT * SLICES + SLICE) * KEPT + (k) % KEPT : (k))

// Butterfly b of a pass belongs to a column, and has an index k among the BEFORE
// transforms that earlier passes have split it into, and n among the AFTER
// butterflies of that transform. Neighbouring work-items take what is
// neighbouring in global memory: the same element of each column where ACROSS is set.
#define BUTTERFLIES (COLUMNS * BEFORE * AFTER)
#define LOCATE(b) \
  const uint own = ACROSS ? (b) % COLUMNS : (b) / (BEFORE * AFTER); \
  const uint rest = ACROSS ? (b) / COLUMNS : (b) % (BEFORE * AFTER); \
  const uint k = rest % BEFORE, n = rest / BEFORE; \
  const uint column = ((uint)get_group_id(0) / SLICES * COLUMNS + own) * AVERAGED + turn;

// Element n of a column, before any pass. Each SPAN elements are followed by a
// gap, which spreads a column over the banks of local memory.
#define PLACE(n) ((n) + (n) / SPAN * GAP)

#if AHEAD
// Fetches the frames of a later group into the cache, so that global memory is
// busy while this one computes.
FLOW_INLINE void prefetch_frames(FLOW_PARAMS) {
  const uint frame = ((uint)get_group_id(0) + AHEAD) / SLICES * COLUMNS, count = (COLUMNS - 1) * HOP + (1 + PAIRED) * FRAME;
  if (frame + COLUMNS > FLOW_STEPS) return;
  for (uint i = (get_local_id(0) * SLICES + SLICE) * 16; i < count; i += GROUP * SLICES * 16)
    FLOW_PREFETCH((size_t)frame * HOP + i);
}
#endif

#if RUN
// Folds the group's frames into local memory.
FLOW_INLINE void fold_all(FLOW_PARAMS, local float2 *shared) {
  _Pragma("unroll 1") for (uint from = 0; from < COLUMNS / RUN * FRAME; from += GROUP) {
    const uint job = from + get_local_id(0), i = job % FRAME, run = job / FRAME;
    if (run >= COLUMNS / RUN) continue;
    FLOW_IN sums[RUN];
    fold(FLOW_ARGS, get_group_id(0) * (COLUMNS / RUN) + run, i, sums);
    UNROLL for (int m = 0; m < RUN; m++) shared[(run * RUN + m) * PITCH + PLACE(i)] = WIDEN(sums[m]);
  }
}
#endif

kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void stage(FLOW_PARAMS) {
  local float2 shared[ROOM];
#if RUN
  fold_all(FLOW_ARGS, shared);
  barrier(CLK_LOCAL_MEM_FENCE);
#endif
#if AVERAGED == 1
  const uint turn = 0;
  PASSES
#else
  // A column is the AVERAGED frames of a step in turn. The last pass adds their powers here.
  local float powers[COLUMNS * LENGTH];
  for (uint i = get_local_id(0); i < COLUMNS * LENGTH; i += GROUP) powers[i] = 0;
  _Pragma("unroll 1") for (uint turn = 0; turn < AVERAGED; turn++) {
    barrier(CLK_LOCAL_MEM_FENCE);
    PASSES
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint i = get_local_id(0); i < COLUMNS * LENGTH; i += GROUP)
    store(FLOW_ARGS, get_group_id(0) * COLUMNS + i / LENGTH, i % LENGTH, 0, (float2)(sqrt(powers[i] * (1.0f / AVERAGED)), 0));
#endif
}
