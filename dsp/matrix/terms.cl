// What the kernels that sum products have in common.

#if COMPLEX
FLOW_INLINE FLOW_IN conjugate(FLOW_IN a) { return (FLOW_IN)(a.x, -a.y); }

#define REAL_PART(a) ((FLOW_IN)((a).x, 0))

// Gives sum + a b, as four steps that each contract to one instruction.
FLOW_INLINE FLOW_IN add_product(FLOW_IN sum, FLOW_IN a, FLOW_IN b) {
  sum.x += a.x * b.x;
  sum.y += a.x * b.y;
  sum.x -= a.y * b.y;
  sum.y += a.y * b.x;
  return sum;
}

FLOW_INLINE FLOW_IN add_power(FLOW_IN sum, FLOW_IN a) { return (FLOW_IN)(sum.x + a.x * a.x + a.y * a.y, sum.y); }
#else
#define conjugate(a) (a)
#define REAL_PART(a) (a)
#define add_product(sum, a, b) ((sum) + (a) * (b))
#define add_power(sum, a) add_product(sum, a, a)
#endif
