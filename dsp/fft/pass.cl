// A pass in which each work-item does whole butterflies. Their elements are
// STRIDE apart from START in local memory, and the results take their places.
// A work-item loads BATCH butterflies at once, to keep global memory busy.
_Pragma("unroll 1") for (uint from = get_local_id(0); from < BUTTERFLIES; from += BATCH * GROUP) {
  float2 v[BATCH][RADIX];
  UNROLL for (uint e = 0; e < BATCH; e++) {
    LOCATE(e > 0 && BUTTERFLIES % (BATCH * GROUP) ? min(from + e * GROUP, BUTTERFLIES - 1u) : from + e * GROUP)
    UNROLL for (int r = 0; r < RADIX; r++)
      v[e][r] = LOADS ? load(FLOW_ARGS, column, n, r * AFTER) : shared[own * PITCH + START + r * STRIDE];
  }
  UNROLL for (uint e = 0; e < BATCH; e++) {
    if (e > 0 && BUTTERFLIES % (BATCH * GROUP) && from + e * GROUP >= BUTTERFLIES) continue;
    LOCATE(from + e * GROUP)
    // Twiddle r is the product of those of r%FINE and of the rest, so that few are loaded.
#if LOADS && !FIRST
    float2 low = LOW_TWIDDLE(column, n % SPLIT);
    if (RADIX == 1) low = cmul(low, HIGH_TWIDDLE(column, n / SPLIT));
    UNROLL for (int r = 0; r < RADIX; r++) {
      v[e][r] = cmul(v[e][r], r < FINE ? low : cmul(low, HIGH_TWIDDLE(column, r - r % FINE)));
      if (r % FINE > 0) v[e][r] = cmul(v[e][r], HIGH_TWIDDLE(column, r % FINE));
    }
#endif
    BUTTERFLY(v[e]);
    UNROLL for (int r = 0; r < RADIX; r++) {
      if (AFTER > 1 && r % FINE > 0) v[e][r] = cmul(v[e][r], (tables + TWIDDLES + n)[(r % FINE - 1) * AFTER]);
      if (AFTER > 1 && r >= FINE) v[e][r] = cmul(v[e][r], (tables + TWIDDLES + n)[(r - r % FINE - 1) * AFTER]);
#if STORES && AVERAGED > 1
      (powers + own * LENGTH + k)[r * BEFORE] += dot(v[e][r], v[e][r]);
#elif STORES
      store(FLOW_ARGS, column, BIN(k), r * BEFORE * SLICES, v[e][r]);
#elif LOADS && SLICES > 1
      if (r / KEPT == SLICE) shared[own * PITCH + START + r % KEPT * STRIDE] = v[e][r];
#else
      shared[own * PITCH + START + r * STRIDE] = v[e][r];
#endif
    }
  }
}
#if LOADS && AHEAD
prefetch_frames(FLOW_ARGS);
#endif
#if !STORES
barrier(CLK_LOCAL_MEM_FENCE);
#endif
