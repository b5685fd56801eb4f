// Blocks that follow a level. Each item waits for the one before, so a
// work-item runs one channel through the whole launch. The Go twins are in
// agc.go, squelch.go and am.go.

typedef struct {
  float level, carry; // carry is what rounding has left out of level
  int open;
} State;

FLOW_HELPER float power(float x) { return x * x; }
FLOW_HELPER float power(float2 x) { return x.x * x.x + x.y * x.y; }

// With a weight near 1e-7, a plain sum of floats would stand still.
FLOW_INLINE void approach(State *s, float value, float weight, float least) {
  const float step = weight * (value - s->level) + s->carry, level = s->level + step;
  s->carry = level > least ? step - (level - s->level) : 0;
  s->level = fmax(level, least);
}

// even is the weight that makes the level the plain mean of the items so far.
FLOW_INLINE FLOW_OUT follow(State *s, FLOW_IN x, float even, float4 k) {
  const float p = power(x);
#if defined AGC // k is attack, decay, the least level and the target
  if (isfinite(p)) approach(s, p, fmax(even, p > s->level ? k.x : k.y), k.z);
  return x * (k.w * rsqrt(fmax(s->level, k.z)));
#elif defined SQUELCH // k is the weight, the levels that open and close, and the least
  if (isfinite(p)) approach(s, p, k.x, k.w);
  s->open = s->level >= (s->open ? k.z : k.y);
  return s->open ? x : (FLOW_OUT)(0);
#else // AM: k is the weight, and the least level as a share of the envelope
  const float envelope = sqrt(p);
  if (!isfinite(p) || p < FLT_MIN) return p - p;
  approach(s, envelope, fmax(even, k.x), k.y * envelope);
  return envelope / s->level - 1;
#endif
}

// Loading a batch first keeps many loads in flight.
#define BATCH 16

kernel void follower(FLOW_PARAMS) {
  const size_t channel = get_global_id(0);
  if (channel >= channels) return;
  global State *kept = (global State *)states + channel;
  State s = *kept;
  const uint steps = FLOW_STEPS;
  const float count = FLOW_FIRST + 1;
  const float4 k = (float4)(k01, k23);
  uint at = 0;
  for (; at + BATCH <= steps; at += BATCH) {
    FLOW_IN x[BATCH];
#pragma unroll
    for (uint j = 0; j < BATCH; j++) x[j] = FLOW_LOAD((size_t)(at + j) * channels + channel);
#pragma unroll
    for (uint j = 0; j < BATCH; j++) FLOW_STORE((size_t)(at + j) * channels + channel, follow(&s, x[j], 1 / (count + (at + j)), k));
  }
  for (; at < steps; at++) {
    const size_t i = (size_t)at * channels + channel;
    FLOW_STORE(i, follow(&s, FLOW_LOAD(i), 1 / (count + at), k));
  }
  *kept = s;
}
