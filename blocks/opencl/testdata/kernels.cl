// The kernels of the tests, in one program so that it is compiled once.
#include "lib/sample.h"
#include "lib/sample.h"

BINARY(add, +)

kernel void scale(global const float *const in, global float *out, float gain);

__kernel __attribute__((reqd_work_group_size(64, 1, 1)))
void scale(global const float *const in, global float *out, float gain) {
  out[get_global_id(0)] = in[get_global_id(0)] * gain;
}

// It leaves its input unmarked, and calls another kernel.
kernel void split(global float *in, global float *same, global float *twice) {
  same[get_global_id(0)] = in[get_global_id(0)];
  scale(in, twice, 2);
}

kernel void fir(global const float *in, global float *out, constant float *taps, int length, uint stride) {
  size_t k = get_global_id(0);
  float sum = 0;
  for (int j = 0; j < length; j++) sum += taps[j] * in[k * stride + length - 1 - j];
  out[k] = sum;
}

kernel void count(global ulong *out, ulong first_item) { out[get_global_id(0)] = first_item + get_global_id(0); }

// Adds each item to the last one of the same parity, scaled by a table.
kernel void total(global const int *in, global int *out, global int *sums, global const int *weight) {
  out[get_global_id(0)] = weight[0] * (sums[get_global_id(0) % 2] += in[get_global_id(0)]);
}

kernel void reverse(global const float *in, global float *out, local float *half_way) {
  local float tile[8];
  size_t id = get_local_id(0);
  tile[id] = in[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  half_way[7 - id] = tile[id];
  barrier(CLK_LOCAL_MEM_FENCE);
  out[get_group_id(0) * 8 + id] = half_way[id];
}

size_t place(void) { return get_group_id(0) * get_local_size(0) + get_local_id(0); }

// Gives the index of each item, if the work-item functions agree.
kernel void sizes(global const uint *in, global uint *out, uint n_items, uint first_item) {
  bool agree = get_global_size(0) == n_items && get_local_size(0) == 8 && get_num_groups(0) == (n_items + 7) / 8 &&
               get_local_id(0) < 8 && get_global_id(1) == 0;
  out[get_global_id(0)] = agree ? first_item + place() : 0;
}

kernel void quads(global const float4 *in, global float2 *out, float4 weights, global const float2 *shift, char3 tiny) {
  float4 v = in[get_global_id(0)] * weights;
  out[get_global_id(0)] = v.lo + v.hi + shift[1] + (float)tiny.z;
}
