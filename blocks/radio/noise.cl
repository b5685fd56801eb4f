// A fragment of a formula: simd.Noise for the ulong counter and the uint seed.
// It sets the float2 noise, whose RMS value is the float rms.
uint2 words = (uint2)((uint)counter, (uint)(counter >> 32));
#pragma unroll
for (uint turn = 0; turn < 10; turn++) {
  words = (uint2)(mul_hi(words.x, 0xD256D193u) ^ (seed + turn * 0x9E3779B9u) ^ words.y, words.x * 0xD256D193u);
}
const float bearing = as_int(words.y) * 0x1p-31f;
const float2 noise = rms * sqrt(-log((words.x >> 1 | 1) * 0x1p-31f)) * (float2)(cospi(bearing), sinpi(bearing));
