// Complex arithmetic on two-component vectors, in float and, where the device
// has it, in double. cabs and cdiv square their operand, so they hold for
// magnitudes between about 1e-19 and 1e19 in float.

// C's library has some of these names, and a compiler may know them.
#define cmul flow_cmul
#define cdiv flow_cdiv
#define conj flow_conj
#define cabs flow_cabs
#define carg flow_carg
#define cexpi flow_cexpi

#define FLOW_INLINE static inline __attribute__((always_inline))
#define FLOW_HELPER FLOW_INLINE __attribute__((overloadable))

#define FLOW_COMPLEX(R, C) \
  FLOW_HELPER C cmul(C a, C b) { return (C)(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x); } \
  FLOW_HELPER C conj(C a) { return (C)(a.x, -a.y); } \
  FLOW_HELPER C cdiv(C a, C b) { \
    const C p = cmul(a, conj(b)); \
    const R norm = b.x * b.x + b.y * b.y; \
    return (C)(p.x / norm, p.y / norm); \
  } \
  FLOW_HELPER R cabs(C a) { return sqrt(a.x * a.x + a.y * a.y); } \
  /* atan2 gives a zero with a negative real part the angle pi. */ \
  FLOW_HELPER R carg(C a) { return a.x == 0 && a.y == 0 ? (R)0 : atan2(a.y, a.x); } \
  FLOW_HELPER C cexpi(R angle) { return (C)(cos(angle), sin(angle)); }

FLOW_COMPLEX(float, float2)

#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
FLOW_COMPLEX(double, double2)
#endif
