// A reduction's operation: the type Sum, its value NONE for no elements, the sum of
// element x of frame t, how two sums join, and the result that a sum gives.

#if ARG_MAX
// A sum is a key that orders the elements, and an index. Every NaN has the highest key.
#if WIDE
typedef long Key;
typedef long2 Sum;
#define as_key as_long
#define LEAST_KEY LONG_MIN
#else
typedef int Key;
typedef int2 Sum;
#define as_key as_int
#define LEAST_KEY INT_MIN
#endif
#if IS_FLOAT
#define KEY(x) (isnan(x) ? ~LEAST_KEY : as_key(x) < 0 ? LEAST_KEY - as_key(x) : as_key(x))
#else
#define KEY(x) (LEAST < 0 ? (Key)(x) : (Key)(x) ^ LEAST_KEY)
#endif
#define NONE ((Sum)(LEAST_KEY, INT_MAX))
FLOW_INLINE Sum sum_of(FLOW_IN x, uint t) { return (Sum)((Key)KEY(x), (Key)t); }
FLOW_INLINE Sum join(Sum a, Sum b) { return (a.x > b.x) | ((a.x == b.x) & (a.y < b.y)) ? a : b; }
#define RESULT(sum) ((uint)(sum).y)

#elif MAX
typedef FLOW_IN Sum;
#define NONE ((Sum)LEAST)
#define sum_of(x, t) (x)
FLOW_INLINE Sum join(Sum a, Sum b) { return a > b || a != a ? a : b; }
#define RESULT(sum) (sum)

#else
typedef FLOW_OUT Sum;
#define NONE ((Sum)0)
#define sum_of(x, t) ((Sum)(x))
#define join(a, b) ((a) + (b))
#define RESULT(sum) ((sum) / (Sum)(DIVISOR))
#endif
