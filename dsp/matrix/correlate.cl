// The ends of a convolution whose blocks are the stream's frames.
#define BLOCKS (FLOW_STEPS * STEP_FRAMES)

FLOW_INLINE void take(FLOW_PARAMS, float2 *v, uint block, uint at, uint apart) {
  const size_t first = (size_t)min(block, BLOCKS - 1) * SIZE + at;
  EACH_POINT v[e] = FLOW_LOAD(first + e * apart);
  // Where a group has a whole frame, it fetches a later one into the cache, to keep global memory busy.
  if (apart * POINTS == SIZE && block + AHEAD < BLOCKS)
    for (uint i = at * 16; i < SIZE; i += apart * 16) FLOW_PREFETCH((size_t)(block + AHEAD) * SIZE + i);
}

FLOW_INLINE void give(FLOW_PARAMS, float2 *v, uint count, uint block, uint at, uint apart) {
  if (block < BLOCKS) EACH_POINT FLOW_STORE((size_t)block * SIZE + at + e * apart, v[e]);
}
