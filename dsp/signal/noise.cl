// A fragment of a formula. It sets the float2 noise to Gaussian
// noise of RMS value 1, from the ulong counter and the uint seed, by
// Philox2x32-10 and the Box-Muller transform, as simd.Noise does.
uint a = (uint)counter, b = (uint)(counter >> 32);
#pragma unroll
for (uint pass = 0; pass < 10; pass++) {
  const ulong product = (ulong)a * 0xD256D193u;
  a = (uint)(product >> 32) ^ (seed + pass * 0x9E3779B9u) ^ b;
  b = (uint)product;
}
const float radius = sqrt(-log((float)(a >> 1 | 1) * 0x1p-31f));
const float angle = (float)as_int(b) * 0x1p-31f;
const float2 noise = (float2)(radius * cospi(angle), radius * sinpi(angle));
