#pragma once

typedef float sample;
typedef global const sample *samples;

#define BINARY(name, op) \
  kernel void name(samples const a, const __global sample *restrict b, global sample out[]) { \
    size_t i = get_global_id(0); \
    out[i] = a[i] op b[i]; \
  }
