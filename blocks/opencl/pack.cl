// Packs the filled slots of each step together, in stream order. The counts
// become running totals through a tree of sums, in which a work-item serves RUN
// values. That needs no work-groups, and so suits every device.
//
// A count above the step's slots saturates every total from there on.

kernel void sum(global const uint *counts, global uint *sums, ulong sums_at, ulong counts_at, ulong n, uint slots) {
  size_t first = get_global_id(0) * RUN;
  ulong total = 0;
  for (size_t i = first; i < min((ulong)first + RUN, n); i++) {
    uint count = counts[counts_at + i];
    total += count > slots ? UINT_MAX : count;
  }
  sums[sums_at + get_global_id(0)] = min(total, (ulong)UINT_MAX);
}

// The sums are running totals by now.
kernel void spread(global uint *counts, global const uint *sums, ulong sums_at, ulong counts_at, ulong n, uint slots) {
  size_t first = get_global_id(0) * RUN;
  ulong total = first ? sums[sums_at + get_global_id(0) - 1] : 0;
  for (size_t i = first; i < min((ulong)first + RUN, n); i++) {
    uint count = counts[counts_at + i];
    total += count > slots ? UINT_MAX : count;
    counts[counts_at + i] = min(total, (ulong)UINT_MAX);
  }
}

void move(global uchar *to, ulong to_at, global const uchar *from, ulong from_at, uint size) {
  if ((to_at | from_at | size) % 4 == 0)
    for (uint i = 0; i < size / 4; i++) ((global uint *)to)[to_at / 4 + i] = ((global const uint *)from)[from_at / 4 + i];
  else
    for (uint i = 0; i < size; i++) to[to_at + i] = from[from_at + i];
}

// One work-item a slot. An item has size bytes, and a slot stride.
kernel void gather(global uchar *to, ulong to_at, global const uchar *from, global const uint *totals, uint slots, uint size, uint stride) {
  uint i = get_global_id(0), step = i / slots, slot = i % slots;
  uint start = step ? totals[step - 1] : 0, end = totals[step];
  if (end != UINT_MAX && slot < end - start) move(to, to_at + (ulong)(start + slot) * size, from, (ulong)i * stride, size);
}

// Opens or closes the gap after each value of three lanes.
kernel void respace(global uchar *to, ulong to_at, global const uchar *from, ulong from_at, uint to_stride, uint from_stride) {
  ulong i = get_global_id(0);
  move(to, to_at + i * to_stride, from, from_at + i * from_stride, min(to_stride, from_stride));
}
