// Reduces the columns of each row: over its frames, or in the SECOND kernel over
// the parts of a group. A job is BREADTH columns of a row. Where those are too few to
// fill a line of memory, LANES work-items share each column, and take its frames in turn.
// A work-item has DEPTH loads in flight, or where a row has fewer, those of REPEAT jobs.
#define JOB_SIZE (BREADTH * LANES)
#define JOBS (GROUP_SIZE / JOB_SIZE)
#define ACROSS CEIL_DIV(WIDTH, BREADTH)
#define ROWS (SECOND ? GROUPS : GROUPS * PARTS)
#define SPAN (DEPTH * LANES)

// Joins DEPTH of a column's frames, from t on. Unless the run is whole, some may lie past the end.
FLOW_INLINE Sum sum_run(FLOW_PARAMS, uint row, uint2 frames, uint column, uint t, bool whole) {
  const uint first = frames.x * WIDTH + column;
  Sum run = NONE;
  EACH(d, DEPTH) {
    const uint own = t + d * LANES;
    const bool exists = whole || own < frames.y;
    const size_t at = whole ? (size_t)(first + t * WIDTH) + d * LANES * WIDTH : first + (exists ? own : 0) * WIDTH;
#if SECOND
    const Sum one = ((global const Sum *)partial)[at];
#else
    const Sum one = sum_of(FLOW_LOAD(at), frames.x + own - row / PARTS * ITEMS);
#endif
    run = d == 0 && whole ? one : join(run, exists ? one : NONE);
  }
  return run;
}

// Short runs keep the rounding small.
FLOW_INLINE Sum sum_column(FLOW_PARAMS, uint row, uint column, uint lane) {
  const uint2 frames = SECOND ? (uint2)(row * PARTS, PARTS) : frames_of(FLOW_ARGS, row);
  const uint whole = REPEAT > 1 ? 0 : frames.y - frames.y % SPAN;
  Sum sum = NONE;
  _Pragma("unroll 1") for (uint from = 0; from < whole; from += SPAN)
    sum = join(sum, sum_run(FLOW_ARGS, row, frames, column, from + lane, true));
  return REPEAT > 1 || whole < frames.y ? join(sum, sum_run(FLOW_ARGS, row, frames, column, whole + lane, false)) : sum;
}

GROUP_KERNEL reduce(FLOW_PARAMS) {
  const uint id = LOCAL_ID, lane = id / BREADTH % LANES, first = get_group_id(0) * (REPEAT * JOBS) + id / JOB_SIZE;
  Sum sums[REPEAT];
  EACH(r, REPEAT) {
    const uint job = min(first + r * JOBS, ROWS * ACROSS - 1);
    sums[r] = sum_column(FLOW_ARGS, job / ACROSS, min(job % ACROSS * BREADTH + id % BREADTH, WIDTH - 1), lane);
  }
#if LANES > 1
  local Sum shared[REPEAT][GROUP_SIZE];
  for (uint apart = LANES / 2; apart > 0; apart /= 2) {
    if (lane >= apart && lane < 2 * apart) EACH(r, REPEAT) shared[r][id] = sums[r];
    barrier(CLK_LOCAL_MEM_FENCE);
    if (lane < apart && id < JOBS * JOB_SIZE) EACH(r, REPEAT) sums[r] = join(sums[r], shared[r][id + apart * BREADTH]);
  }
#endif
  EACH(r, REPEAT) {
    const uint job = first + r * JOBS, column = job % ACROSS * BREADTH + id % BREADTH;
    if (lane == 0 && id < JOBS * JOB_SIZE && job < ROWS * ACROSS && column < WIDTH) deliver(FLOW_ARGS, job / ACROSS, column, sums[r]);
  }
}
