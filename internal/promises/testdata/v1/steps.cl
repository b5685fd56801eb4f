#include "factor.h"

// Each step of two items gives their weighted sum with the item before, and its place.
kernel void pairs(global float *in, global float *between, constant float *weights, float2 offset, ulong first_item) {
  size_t i = get_global_id(0);
  between[2 * i] = weights[0] * in[2 * i] + weights[1] * in[2 * i + 1] + weights[2] * in[2 * i + 2] + offset.y;
  between[2 * i + 1] = first_item + 2 * i;
}

kernel void finish(global float *between, global float *out) {
  size_t i = get_global_id(0);
  out[i] = SIGN * (between[i] + FACTOR);
}
