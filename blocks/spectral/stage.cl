// One Stockham step of radix LENGTH in a transform of SIZE elements, after
// steps whose radices multiply to DONE. A frame has WIDE columns. Column j is
// the elements j + r*WIDE, which are twiddled, transformed and written to
// (j - j%DONE)*LENGTH + j%DONE + r*DONE. A group does COLUMNS columns with
// THREADS work-items each, by the same method: the passes of pass.cl, with
// local memory between them.
//
// The first stage reads the analysis' frames of POINTS elements, and the last
// writes them. SIZE is larger than POINTS only in a convolution.

#define WIDE (SIZE / LENGTH)
#define GROUP (COLUMNS * THREADS)

// The frames are those from first in the launch, and from skipped in the powers.
#define PARAMS \
  FLOW_PARAMS, global const float2 *restrict src, global float2 *restrict dst, uint first, uint frames, \
      uint skipped, uint turn, global const float *restrict taps, global const float2 *restrict tables
#define ARGS FLOW_ARGS, src, dst, first, frames, skipped, turn, taps, tables

// A gap after every SKEW elements spreads a column over the banks of local memory.
#if SKEW
#define PLACE(i) ((i) + (i) / SKEW)
#else
#define PLACE(i) (i)
#endif

// An inverse transform is the forward one with the parts swapped at both ends.
#define DIRECTED(z) (INVERSE ? (z).yx : (z))

#if REAL
#define WIDEN(x) ((float2)(x, 0))
#else
#define WIDEN(x) (x)
#endif

// How far the fold of a frame is turned, modulo POINTS.
#define ROTATION(frame) (ROTATE_IN + (TURNS > 1 ? POINTS - (turn + (frame)) % TURNS * HOP : 0))

FLOW_INLINE float2 analysed(PARAMS, uint frame, uint i) {
  const uint k = ROTATE_IN > 0 || TURNS > 1 ? (i + ROTATION(frame)) % POINTS : i;
  const size_t at = (size_t)(first + frame) * HOP + k;
  FLOW_IN sum = FLOW_LOAD(at) * (TAPS ? taps[k] : 1);
  for (uint row = 1; row < ROWS; row++) sum += FLOW_LOAD(at + row * POINTS) * taps[row * POINTS + k];
  return WIDEN(sum);
}

// A group's last columns may lie past the frames. They repeat the last frame,
// and store nothing.
FLOW_INLINE float2 load(PARAMS, uint column, uint r) {
  const uint frame = min(column / WIDE, frames - 1), j = column % WIDE, i = j + r * WIDE;
#if !FIRST
  float2 z = src[(size_t)frame * SIZE + i];
#elif SIZE > POINTS
  float2 z = i < POINTS ? cmul(analysed(ARGS, frame, i), tables[CHIRP + i]) : 0;
#else
  float2 z = analysed(ARGS, frame, i);
#endif
  z = DIRECTED(z);
  return DONE > 1 ? cmul(z, tables[OUTER + r * DONE + j % DONE]) : z;
}

FLOW_INLINE void store(PARAMS, uint column, uint r, float2 z) {
  const uint frame = column / WIDE, j = column % WIDE, i = (j - j % DONE) * LENGTH + j % DONE + r * DONE;
  if (frame >= frames) return;
#if LAST && SIZE > POINTS
  if (i >= POINTS) return;
#endif
  z = DIRECTED(z);
#if WEIGHTS >= 0
  z = cmul(z, tables[WEIGHTS + i]);
#endif
#if !LAST
  dst[(size_t)frame * SIZE + i] = z;
#elif POWERS
  ((global float *)dst)[(size_t)(skipped + frame) * POINTS + i] = z.x * z.x + z.y * z.y;
#else
  FLOW_STORE((size_t)(first + frame) * POINTS + (ROTATE_OUT ? (i + ROTATE_OUT) % POINTS : i), z);
#endif
}

#if RUN
// Folds the group's frames into local memory. Frames that are TURNS apart read
// the same elements a row later, so a work-item takes one k of RUN such frames,
// and loads each element once for DEPTH rows of them all.
FLOW_INLINE void fold(PARAMS, local float2 *shared) {
  const uint last = (first + frames - 1) * HOP + ROWS * POINTS - 1;
  UNROLL for (uint from = 0; from < POINTS * COLUMNS / RUN; from += GROUP) {
    const uint job = from + get_local_id(0);
    if (job >= POINTS * COLUMNS / RUN) continue;
    const uint k = job % POINTS, run = job / POINTS;
    const uint column = (run - run % TURNS) * RUN + run % TURNS, frame = get_group_id(0) * COLUMNS + column;
    const uint at = (first + frame) * HOP + k;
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

kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void stage(PARAMS) {
#if SHARED
  local float2 shared[COLUMNS * PITCH];
#endif
#if RUN
  fold(ARGS, shared);
  barrier(CLK_LOCAL_MEM_FENCE);
#endif
  PASSES
}
