// The kernels of a detector, which each run a work-item for each cell, or for a few that are neighbours.
// Places are signed, since a window may reach beyond the map.
#define REACH (GUARD + TRAIN)
#define ROW_REACH (ROW_GUARD + ROW_TRAIN)
#define BLOCKS (LENGTH / BLOCK)
#define RUNS ((LENGTH + RUN - 1) / RUN)
#define BANDS ((ROWS + BAND - 1) / BAND)
#define UNROLL _Pragma("unroll")

// Gives the sum of a frame's cells from one place to before another. Long runs use the sums of whole blocks.
FLOW_INLINE float sum_inside(FLOW_PARAMS, uint frame, int from, int to) {
  float sum = 0;
#if BLOCK > 1
  const int first = (from + BLOCK - 1) / BLOCK, end = to / BLOCK;
  if (first < end) {
    for (int b = first; b < end; b++) sum += blocks[frame * BLOCKS + b];
    for (int i = from; i < first * BLOCK; i++) sum += FLOW_LOAD(frame * LENGTH + i);
    from = end * BLOCK;
  }
#endif
  for (int i = from; i < to; i++) sum += FLOW_LOAD(frame * LENGTH + i);
  return sum;
}

// The same for some cells that may lie beyond the frame's ends.
FLOW_INLINE float sum_cells(FLOW_PARAMS, uint frame, int from, int count) {
  if (WRAP) from = (from + LENGTH) % LENGTH;
  const float sum = sum_inside(FLOW_ARGS, frame, max(from, 0), clamp(from + count, 0, LENGTH));
  return WRAP && from + count > LENGTH ? sum + sum_inside(FLOW_ARGS, frame, 0, from + count - LENGTH) : sum;
}

// Gives the sum of the training cells that some neighbours in a frame have in common.
FLOW_INLINE float sum_beside(FLOW_PARAMS, uint frame, int first, int last) {
  const int count = TRAIN - (last - first);
  return sum_cells(FLOW_ARGS, frame, last - REACH, count) + sum_cells(FLOW_ARGS, frame, last + GUARD + 1, count);
}

// These two are Side's methods. A place that does not exist is negative.
FLOW_INLINE int within(int i, int distance, int length, bool wrap) {
  return wrap ? 2 * distance + 1 : min(i, distance) + 1 + min(length - 1 - i, distance);
}

FLOW_INLINE int place(int i, int length, bool wrap) { return wrap ? (i + length) % length : i < length ? i : -1; }

#ifdef SUM_BLOCKS
kernel void sum_blocks(FLOW_PARAMS) {
  const uint id = get_global_id(0), first = id / BLOCKS * LENGTH + id % BLOCKS * BLOCK;
  float sum = 0;
  for (int i = 0; i < BLOCK; i++) sum += FLOW_LOAD(first + i);
  blocks[id] = sum;
}
#endif

#ifdef SUM_COMMON
// Few cells exceed even the threshold of these sums, and only those need their own.
kernel void sum_common(FLOW_PARAMS) {
  const uint id = get_global_id(0);
  const int first = id % RUNS * RUN;
  common[id] = sum_beside(FLOW_ARGS, id / RUNS, first, min(first + RUN, LENGTH) - 1);
}
#endif

#ifdef SUM_ROWS
kernel void sum_rows(FLOW_PARAMS) {
  const uint cell = get_global_id(0), frame = cell / LENGTH;
  const int element = cell % LENGTH;
  const float sum = sum_beside(FLOW_ARGS, frame, element, element);
  beside[cell] = sum;
#if ROW_TRAIN
  whole[cell] = sum + sum_cells(FLOW_ARGS, frame, element - GUARD, 2 * GUARD + 1);
#endif
}
#endif

#ifdef DETECT
FLOW_INLINE bool is_peak(FLOW_PARAMS, uint cell, int row, int element, float power) {
  const uint first = cell - row * LENGTH - element;
  for (int down = -ROW_GUARD; down <= ROW_GUARD; down++) {
    const int r = place(row + down, ROWS, ROW_WRAP);
    for (int along = -max(1, GUARD); r >= 0 && along <= max(1, GUARD); along++) {
      const int e = place(element + along, LENGTH, WRAP);
      const uint other = first + r * LENGTH + max(e, 0);
      const float x = FLOW_LOAD(other);
      if (e >= 0 && (x > power || (x == power && other < cell))) return false;
    }
  }
  return true;
}

FLOW_INLINE int training_cells(int row, int element) {
  return within(row, ROW_REACH, ROWS, ROW_WRAP) * within(element, REACH, LENGTH, WRAP) -
         within(row, ROW_GUARD, ROWS, ROW_WRAP) * within(element, GUARD, LENGTH, WRAP);
}

FLOW_INLINE void test(FLOW_PARAMS, uint cell, int row, int element, float power, float sum) {
  const int cells = training_cells(row, element);
  if (power > sum * factors[cells] && (!PEAKS || is_peak(FLOW_ARGS, cell, row, element, power))) {
    global uint *entry = found + 1 + atomic_add(found, 3);
    entry[0] = cell;
    entry[1] = as_uint(power);
    entry[2] = as_uint(sum / cells);
  }
}

FLOW_INLINE float take(FLOW_PARAMS, uint cell) {
  const float power = FLOW_LOAD(cell);
#if PASSES
  FLOW_STORE(cell, power);
#endif
  return power;
}

#if ROW_REACH
FLOW_INLINE float of_row(global const float *column, int row) {
  const int r = place(row, ROWS, ROW_WRAP);
  const float x = column[max(r, 0) * LENGTH];
  return r >= 0 ? x : 0;
}

// Adds to sums[i] so many rows of a column, from top + i on, as Detector.slide does.
FLOW_INLINE void slide(float *sums, global const float *column, int top, int length) {
  float run = 0;
  for (int i = BAND; i < (BAND + length - 1) / length * length; i++) run += of_row(column, top + i);
  UNROLL for (int i = BAND - 1; i >= 0; i--) {
    if (i % length == length - 1) run = 0;
    run += of_row(column, top + i);
    sums[i] += run;
  }
  UNROLL for (int i = 0; i < BAND; i++) {
    run = i % length > 0 ? run + of_row(column, top + i + length - 1) : 0;
    sums[i] += run;
  }
}

// A work-item tests an element in each of BAND rows.
kernel void detect(FLOW_PARAMS) {
  const uint id = get_global_id(0);
  const int element = id % LENGTH, top = id / LENGTH % BANDS * BAND;
  const uint first = id / LENGTH / BANDS * (ROWS * LENGTH) + element;
  float sums[BAND] = {0};
  slide(sums, beside + first, top - ROW_GUARD, 2 * ROW_GUARD + 1);
#if ROW_TRAIN
  slide(sums, whole + first, top - ROW_REACH, ROW_TRAIN);
  slide(sums, whole + first, top + ROW_GUARD + 1, ROW_TRAIN);
#endif
  UNROLL for (int i = 0; i < BAND; i++) {
    const uint cell = first + (top + i) * LENGTH;
    if (top + i < ROWS) test(FLOW_ARGS, cell, top + i, element, take(FLOW_ARGS, cell), sums[i]);
  }
}
#else
kernel void detect(FLOW_PARAMS) {
  const uint cell = get_global_id(0), frame = cell / LENGTH;
  const int element = cell % LENGTH, row = frame % ROWS;
  const float power = take(FLOW_ARGS, cell);
#if RUN > 1
  if (!(power > common[frame * RUNS + element / RUN] * factors[training_cells(row, element)])) return;
#endif
  test(FLOW_ARGS, cell, row, element, power, sum_beside(FLOW_ARGS, frame, element, element));
}
#endif
#endif
