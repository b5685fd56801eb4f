// A Stockham pass of radix RADIX over the group's columns, after passes whose
// radices multiply to PASSED. Neighbouring work-items take what is neighbouring
// in global memory: the same element of each column where ACROSS is set.
{
  const uint id = get_local_id(0);
  const uint own = ACROSS ? id % COLUMNS : id / THREADS, t = ACROSS ? id / COLUMNS : id % THREADS;
  const uint column = get_group_id(0) * COLUMNS + own;
  enum { APART = LENGTH / RADIX, EACH = (APART + THREADS - 1) / THREADS };
  float2 v[EACH][RADIX];

  UNROLL for (int e = 0; e < EACH; e++) {
    // A work-item with no butterfly left repeats the last one.
    const uint j = APART % THREADS ? min(t + e * THREADS, (uint)APART - 1) : t + e * THREADS;
    UNROLL for (int r = 0; r < RADIX; r++) {
#if PASSED > 1
      v[e][r] = shared[own * PITCH + PLACE(j) + r * PLACE(APART)];
      if (r > 0) v[e][r] = cmul(v[e][r], tables[TWIDDLES + (r - 1) * PASSED + j % PASSED]);
#elif RUN
      v[e][r] = shared[own * PITCH + PLACE(j + r * APART)];
#else
      v[e][r] = load(FLOW_ARGS, column, j + r * APART);
#endif
    }
    BUTTERFLY(v[e]);
  }

#if PASSED * RADIX < LENGTH && (PASSED > 1 || RUN)
  barrier(CLK_LOCAL_MEM_FENCE);
#endif
  UNROLL for (int e = 0; e < EACH; e++) {
    const uint j = t + e * THREADS, to = (j - j % PASSED) * RADIX + j % PASSED;
    if (APART % THREADS == 0 || j < APART) {
      UNROLL for (int r = 0; r < RADIX; r++) {
#if PASSED * RADIX < LENGTH
        shared[own * PITCH + PLACE(to) + r * PLACE(PASSED)] = v[e][r];
#else
        store(FLOW_ARGS, column, j + r * PASSED, v[e][r]);
#endif
      }
    }
  }
#if PASSED * RADIX < LENGTH
  barrier(CLK_LOCAL_MEM_FENCE);
#endif
}
