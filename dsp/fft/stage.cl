// One Stockham step of radix LENGTH in a transform of SIZE elements, after
// steps whose radices multiply to DONE. A frame has WIDE columns. Column j is
// the elements j + r*WIDE, which are twiddled, transformed and written to
// (j - j%DONE)*LENGTH + j%DONE + r*DONE. A group does COLUMNS columns by the
// same method, in passes: see group.cl, and for a CPU serial.cl.
//
// The first stage reads the Spec's frames of POINTS elements, and the last
// writes them. SIZE is larger than POINTS only in a convolution.

#define WIDE (SIZE / LENGTH)

// An inverse transform is the forward one with the parts swapped at both ends.
#define DIRECTED(z) (INVERSE ? (z).yx : (z))

#if REAL
#define WIDEN(x) ((float2)(x, 0))
#else
#define WIDEN(x) (x)
#endif

// How far the fold of a frame is turned, modulo POINTS.
#define ROTATION(frame) (ROTATE_IN + (TURNS > 1 ? POINTS - ((uint)(FLOW_FIRST % TURNS) + (frame)) % TURNS * HOP : 0))

FLOW_INLINE float2 analysed(FLOW_PARAMS, uint frame, uint i) {
  const uint k = ROTATE_IN + TURNS > 1 ? (i + ROTATION(frame)) % POINTS : i;
  const size_t at = (size_t)frame * HOP + k;
  FLOW_IN sum = FLOW_LOAD(at) * (TAPS ? taps[k] : 1);
#if ROWS > 1
  for (size_t row = POINTS; row < ROWS * POINTS; row += POINTS) sum += FLOW_LOAD(at + row) * taps[row + k];
#endif
  return WIDEN(sum);
}

// A group's last columns may lie past the frames. They repeat the last frame,
// and store nothing.
FLOW_INLINE float2 load(FLOW_PARAMS, uint column, uint r) {
  const uint frame = min(column / WIDE, FLOW_STEPS - 1), j = column % WIDE, i = j + r * WIDE;
#if !FIRST
  float2 z = FLOW_LOAD((size_t)frame * SIZE + i);
#elif SIZE > POINTS
  float2 z = i < POINTS ? cmul(analysed(FLOW_ARGS, frame, i), tables[CHIRP + i]) : 0;
#else
  float2 z = analysed(FLOW_ARGS, frame, i);
#endif
  z = DIRECTED(z);
  return DONE > 1 ? cmul(z, tables[OUTER + r * DONE + j % DONE]) : z;
}

FLOW_INLINE void store(FLOW_PARAMS, uint column, uint r, float2 z) {
  const uint frame = column / WIDE, j = column % WIDE, i = (j - j % DONE) * LENGTH + j % DONE + r * DONE;
  if (frame >= FLOW_STEPS) return;
#if LAST && SIZE > POINTS
  if (i >= POINTS) return;
#endif
  z = DIRECTED(z);
#if WEIGHTS >= 0
  z = cmul(z, tables[WEIGHTS + i]);
#endif
#if !LAST
  FLOW_STORE((size_t)frame * SIZE + i, z);
#else
  FLOW_STORE((size_t)frame * POINTS + (ROTATE_OUT ? (i + ROTATE_OUT) % POINTS : i), z);
#endif
}
