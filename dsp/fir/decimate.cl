// y[k] = sum of g[m] * window[k * DOWN + m] over m < TAPS, where g is the taps
// reversed. With m = column * DOWN + row, each row is a filter that does not
// decimate, on every DOWNth item. A group loads its items once, into a tile of
// such rows. A filter too large for local memory takes several passes.
//
//   GROUP, EACH     work-items in a group, and the neighbouring outputs of each
//   ROWS, COLUMNS   the taps of one pass; COLUMNS is a multiple of UNROLL
//   PITCH           items from one row of the tile to the next
//   TAP_PITCH       the same in the table of taps; a multiple of 4

#define OUTPUTS (GROUP * EACH)
#define ALL_ROWS (DOWN < TAPS ? DOWN : TAPS)
#define ALL_COLUMNS ((TAPS + DOWN - 1) / DOWN)
#define WIDTH (OUTPUTS + (COLUMNS < ALL_COLUMNS ? COLUMNS : ALL_COLUMNS) - 1)

// The taps that a row has in the pass that starts at a column.
FLOW_INLINE uint taps_in(uint row, uint column) {
  return min((uint)COLUMNS, TAPS / DOWN + (row < TAPS % DOWN) - column);
}

// A place past the window's last item serves only outputs that are not stored.
// Giving it that item keeps the loads free of branches.
#define ITEM(row, column) FLOW_LOAD(min((column) * DOWN + (row), (FLOW_STEPS - 1) * DOWN + TAPS - 1))

#if SERIAL

// A CPU has one work-item in a group, and neighbouring outputs in a vector.
#define FLOATS (EACH * (1 + COMPLEX_ITEMS))
#define PARTS (1 + COMPLEX_TAPS)

kernel void decimate(FLOW_PARAMS) {
  local FLOW_IN tile[ROWS * PITCH];
  float sums[PARTS][FLOATS] = {0};
  const uint first = get_group_id(0) * EACH, count = min((uint)EACH, FLOW_STEPS - first);
  for (uint r0 = 0; r0 < ALL_ROWS; r0 += ROWS) {
    for (uint c0 = 0; c0 < ALL_COLUMNS; c0 += COLUMNS) {
      const uint rows = min((uint)ROWS, ALL_ROWS - r0);
      const uint width = WIDTH - EACH + min((uint)EACH, (count + 63) / 64 * 64);
      if ((ulong)(first + c0 + width - 1) * DOWN + r0 + ROWS <= (FLOW_STEPS - 1) * DOWN + TAPS) {
        const size_t start = (first + c0) * DOWN + r0;
        for (size_t r = 0; r < ROWS; r++)
          for (size_t c = 0; c < width; c++) tile[r * PITCH + c] = FLOW_LOAD(start + c * DOWN + r);
      } else {
        for (uint r = 0; r < ROWS; r++)
          for (uint c = 0; c < width; c++) tile[r * PITCH + c] = ITEM(r0 + r, first + c0 + c);
      }
      for (uint part = 0; part < PARTS; part++) {
        for (size_t at = 0; at < count * (1 + COMPLEX_ITEMS); at += 64) {
          float8 sum[8] = {0};
          for (uint r = 0; r < rows; r++) {
            local const float *x = (local const float *)(tile + r * PITCH) + at;
            global const float *g = taps + ((r0 + r) * TAP_PITCH + c0) * PARTS + part;
            for (uint n = taps_in(r0 + r, c0); n > 0; n--, x += 1 + COMPLEX_ITEMS, g += PARTS) {
#pragma unroll
              for (int v = 0; v < 8; v++) sum[v] += *g * vload8(v, x);
            }
          }
#pragma unroll
          for (int v = 0; v < 8; v++) vstore8(vload8(v, sums[part] + at) + sum[v], v, sums[part] + at);
        }
      }
    }
  }
  for (size_t k = 0; k < count; k++) {
#if COMPLEX_TAPS && COMPLEX_ITEMS
    FLOW_STORE(first + k, (float2)(sums[0][2 * k] - sums[1][2 * k + 1], sums[0][2 * k + 1] + sums[1][2 * k]));
#elif COMPLEX_TAPS
    FLOW_STORE(first + k, (float2)(sums[0][k], sums[1][k]));
#elif COMPLEX_ITEMS
    FLOW_STORE(first + k, vload2(k, sums[0]));
#else
    FLOW_STORE(first + k, sums[0][k]);
#endif
  }
}

#else

#define UNROLL 32
#define PACK (4 >> COMPLEX_TAPS) // taps in a float4

FLOW_INLINE tap_t tap_of(global const float4 *restrict packs, int i) {
  const float4 pack = packs[i / PACK];
#if COMPLEX_TAPS
  return i % 2 ? pack.hi : pack.lo;
#else
  return i % 4 == 0 ? pack.x : i % 4 == 1 ? pack.y : i % 4 == 2 ? pack.z : pack.w;
#endif
}

// Adds n taps to a work-item's sums. As n is a constant, each item is read
// once, into a register, for EACH products. EACH is odd, so neighbouring
// work-items read from different banks.
#define ADD_TAPS(n, column)                                                     \
  _Pragma("unroll") for (int j = 0; j < (n); j++) {                             \
    const tap_t h = tap_of(g + (column) / PACK, j);                             \
    _Pragma("unroll") for (int k = 0; k < EACH; k++)                            \
      sum[k] = add_product(sum[k], h, x[(column) + j + k]);                     \
  }

kernel __attribute__((reqd_work_group_size(GROUP, 1, 1)))
void decimate(FLOW_PARAMS) {
  local union { FLOW_IN in[ROWS * PITCH]; FLOW_OUT out[OUTPUTS]; } tile;
  const uint id = get_local_id(0), first = get_group_id(0) * OUTPUTS;
  FLOW_OUT total[EACH];
  for (uint r0 = 0; r0 < ALL_ROWS; r0 += ROWS) {
    for (uint c0 = 0; c0 < ALL_COLUMNS; c0 += COLUMNS) {
      // Neighbouring work-items load neighbouring items, many at a time.
#define LOAD(e) ITEM(r0 + (e) % ROWS, first + c0 + (e) / ROWS)
#define PLACE(e) tile.in[(e) % ROWS * PITCH + (e) / ROWS]
#pragma unroll 32
      for (uint i = 0; i < ROWS * WIDTH / GROUP; i++) PLACE(i * GROUP + id) = LOAD(i * GROUP + id);
      const uint rest = ROWS * WIDTH / GROUP * GROUP + id;
      if (rest < ROWS * WIDTH) PLACE(rest) = LOAD(rest);
      barrier(CLK_LOCAL_MEM_FENCE);

      // A sum for each pass keeps a long filter's rounding small.
      FLOW_OUT sum[EACH] = {0};
      // The columns that every row has; only the last pass can end in part of UNROLL.
      const uint columns = min((uint)COLUMNS, TAPS / DOWN - c0);
      for (uint r = 0; r < ROWS && r0 + r < ALL_ROWS; r++) {
        local const FLOW_IN *x = tile.in + r * PITCH + id * EACH;
        global const float4 *g = (global const float4 *)taps + ((r0 + r) * TAP_PITCH + c0) / PACK;
        uint c = 0;
#pragma unroll 1
        for (; c + UNROLL <= columns; c += UNROLL) ADD_TAPS(UNROLL, c)
        if (c < columns) ADD_TAPS(TAPS / DOWN % UNROLL, c)
        if (taps_in(r0 + r, c0) > columns) {
          const tap_t h = ((global const tap_t *)g)[columns];
#pragma unroll
          for (int k = 0; k < EACH; k++) sum[k] = add_product(sum[k], h, x[columns + k]);
        }
      }
#pragma unroll
      for (int k = 0; k < EACH; k++) total[k] = r0 + c0 == 0 ? sum[k] : total[k] + sum[k];
      barrier(CLK_LOCAL_MEM_FENCE);
    }
  }
  // Through the tile, so that neighbouring work-items store neighbouring items.
#pragma unroll
  for (int k = 0; k < EACH; k++) tile.out[id * EACH + k] = total[k];
  barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
  for (uint k = 0; k < EACH; k++) {
    if (first + k * GROUP + id < FLOW_STEPS) FLOW_STORE(first + k * GROUP + id, tile.out[k * GROUP + id]);
  }
}

#endif
