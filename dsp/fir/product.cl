// What the FIR kernels share. COMPLEX_TAPS and COMPLEX_ITEMS are 0 or 1.

#if COMPLEX_TAPS
typedef float2 tap_t;
#else
typedef float tap_t;
#endif
#define TAP_TABLE ((global const tap_t *)taps)

FLOW_INLINE FLOW_OUT add_product(FLOW_OUT sum, tap_t h, FLOW_IN x) {
#if COMPLEX_TAPS && COMPLEX_ITEMS
  return sum + h.x * x + h.y * (float2)(-x.y, x.x);
#else
  return sum + h * x;
#endif
}
