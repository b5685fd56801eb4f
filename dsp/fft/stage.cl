// One Stockham step of radix LENGTH in a transform of SIZE elements, after
// steps whose radices multiply to DONE. A frame has WIDE columns. Column j is
// the elements j + r*WIDE, which are twiddled, transformed and written to
// (j - j%DONE)*LENGTH + j%DONE + r*DONE. A group does COLUMNS columns in passes:
// see group.cl, and for a CPU serial.cl.
//
// SIZE is larger than a FRAME only in Bluestein's convolution on a CPU. Then the
// input is multiplied by the table at CHIRP, and each transform by that at FACTORS.

#define WIDE (SIZE / LENGTH)
#define FIRST (DONE == 1)
#define LAST (DONE * LENGTH == SIZE)

// An inverse transform is the forward one with the parts swapped at both ends.
#define DIRECTED(z) (INVERSE ? (z).yx : (z))

// A group that folds has runs of frames for its columns: see frames.cl.
#if RUN
#define FRAME_OF(column) FRAME_OF_RUN((column) / RUN, (column) % RUN)
#else
#define FRAME_OF(column) ((column) / WIDE)
#endif

// Between two stages with few columns, a frame is stored in strips of STRIP of
// the second one's columns, so that both touch whole cache lines.
FLOW_INLINE size_t load_index(uint j, uint r, uint offset) {
  if (!FIRST && STRIP > 1) return (size_t)((j - j % STRIP) * LENGTH + j % STRIP + r * STRIP) + offset * STRIP;
  return (size_t)(j + r * WIDE) + offset * WIDE;
}

FLOW_INLINE size_t store_index(uint j, uint r, uint offset) {
  if (!LAST && STRIP > 1) {
    r += offset % STRIP;
    return (size_t)((r - r % STRIP) * WIDE + r % STRIP + j * STRIP) + (offset - offset % STRIP) * WIDE;
  }
  return (size_t)((j - j % DONE) * LENGTH + j % DONE + r * DONE) + offset * DONE;
}

// Gives element r + offset of a column. A constant offset costs no arithmetic.
// A group's last columns may lie past the frames. They repeat the last frame,
// and store nothing.
FLOW_INLINE float2 load(FLOW_PARAMS, uint column, uint r, uint offset) {
  const uint frame = min(column / WIDE, FLOW_STEPS * AVERAGED - 1);
  const size_t i = load_index(column % WIDE, r, offset);
#if !READS
  const float2 z = FLOW_LOAD((size_t)frame * SIZE + i);
#elif SIZE > FRAME
  const float2 z = i < FRAME ? cmul(frame_element(FLOW_ARGS, frame, i), tables[CHIRP + i]) : 0;
#else
  const float2 z = frame_element(FLOW_ARGS, frame, i);
#endif
  return DIRECTED(z);
}

// The twiddle of element low + high*SPLIT of a column is the product of these
// two, so that their table is far smaller than a frame.
#define LOW_TWIDDLE(column, low) (tables + OUTER + (column) % DONE)[(low) * DONE]
#define HIGH_TWIDDLE(column, high) (tables + OUTER + (column) % DONE)[(SPLIT + (high)) * DONE]

FLOW_INLINE void store(FLOW_PARAMS, uint column, uint r, uint offset, float2 z) {
  const uint frame = FRAME_OF(column);
  const size_t i = store_index(column % WIDE, r, offset);
  if (frame >= FLOW_STEPS || (WRITES && SIZE > FRAME && i >= FRAME)) return;
  z = DIRECTED(z);
  if (LAST && SIZE > FRAME) z = cmul(z, tables[FACTORS + i]);
#if WRITES
  store_bin(FLOW_ARGS, frame, i, z);
#else
  FLOW_STORE((size_t)frame * SIZE + i, z);
#endif
}
