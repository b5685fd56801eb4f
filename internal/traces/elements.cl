// Reads elements of the type IN. scaled gives one as FLOAT, with full scale at 1.

// Takes the first channel of each item.
kernel void first(global const IN *in, ulong in_at, global FLOAT *out, uint channels) {
  const size_t i = get_global_id(0);
  out[i] = scaled(in[in_at + i * channels]);
}

// Gives the highest of each group of elements: of their powers, or else of
// their real parts and then, for complex ones, of their imaginary parts.
kernel void peaks(global const IN *in, ulong in_at, global float *out, ulong out_at, uint length, uint group, uint points, uint powers) {
  const uint i = get_global_id(0), from = i % points * group;
  float peak = -INFINITY;
  for (uint j = from; j < min(length, from + group); j++) {
#if COMPLEX
    const float2 y = scaled(in[in_at + j]);
    const float value = powers ? y.x * y.x + y.y * y.y : i < points ? y.x : y.y;
#else
    const float value = in[in_at + j];
#endif
    peak = isnan(value) || value > peak ? value : peak;
  }
  out[out_at + i] = peak;
}
