// A work-item decodes a segment, with its metrics in registers and no word with its
// neighbours. The group only moves soft bits and results through local memory, so
// that global loads and stores are coalesced. host.go has the same arithmetic.
//
// Where the metrics are too many for that, a TEAM of work-items shares a segment. A member
// holds the states whose lowest bits are its number. Each step moves those bits up by
// one, which needs no other member's metrics, and after STRETCH steps the team deals them anew.
#define STATES (1 << MEMORY)
#define HELD (STATES / TEAM)
#define TEAMS (GROUP / TEAM)
#define STRETCH 4
// The gaps spread a team's metrics over the banks.
#define DEALT(state) ((state) + (state) / (1 << STRETCH))
#define TEAM_PITCH (DEALT(STATES) + TEAM)
#define BLOCK 8
#define COLUMNS (SOFT_GROUP * N)  // soft bits of a tile, for each segment
// Rows of an odd number of words lie in different banks.
#define TILE_PITCH (COLUMNS + 1)
#define RESULT_PITCH ((SEGMENT + 31) / 32 | 1)
#define PITCH (TILE_PITCH > RESULT_PITCH ? TILE_PITCH : RESULT_PITCH)
#define ERASED INT_MIN
#define CERTAIN_ZERO (INT_MIN + 1)
#define CERTAIN_ONE (INT_MIN + 2)

#if !STREAM
#define origin 0
#define start 0
#define skip 0
#define count ((int)FLOW_STEPS * BITS)
#endif

// parities returns a register's label before any inversion. It folds to a constant.
FLOW_INLINE int parities(int bits) {
  const int taps[N] = {TAPS};
  int label = 0;
#pragma unroll
  for (int j = 0; j < N; j++) label |= (popcount(bits & taps[j]) & 1) << j;
  return label;
}

// state_of returns the state of a member's metric i, so many steps after a deal.
FLOW_INLINE int state_of(int i, int member, int steps) {
  return TEAM == 1 ? i : (((i >> steps) * TEAM + member) << steps) + i % (1 << steps);
}

// load_tile fills each row with the soft bits of 16 steps of a segment's window.
FLOW_INLINE void load_tile(FLOW_PARAMS, local uint *rows, uint first, uint last, uint step) {
  barrier(CLK_LOCAL_MEM_FENCE);
  const uint own = get_local_id(0);
#if UNROLL
#pragma unroll 16
#endif
  for (uint i = 0; i < COLUMNS / TEAM; i++) {
#if GROUP % COLUMNS == 0
    const uint row = i * (GROUP / COLUMNS) + own / COLUMNS, column = own % COLUMNS;
#else
    const uint row = (i * GROUP + own) / COLUMNS, column = (i * GROUP + own) % COLUMNS;
#endif
    const uint segment = min(first + row, last);
    const int source = sources[(segment % PARTS * SEGMENT + step) * N + column];
    const bool given = source > CERTAIN_ONE;
    const int at = given ? origin + (int)(segment / PARTS) * CODED + source : -1;
    const bool one = given ? INVERTED >> column % N & 1 : source == CERTAIN_ONE;
    const float otherwise = source == ERASED ? 0.0f : one ? -INFINITY : INFINITY;
    const float x = FLOW_LOAD(max(at, 0));  // with no branch, so that the loads overlap
    rows[row * PITCH + column] = as_uint(at >= start ? x : otherwise);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
}

FLOW_INLINE void deal(int *metrics, local int *dealt, int member) {
  barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
  for (int i = 0; i < HELD; i++) (dealt + DEALT(state_of(0, member, STRETCH)))[DEALT(state_of(i, 0, STRETCH))] = metrics[i];
  barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
  for (int i = 0; i < HELD; i++) metrics[i] = (dealt + member)[DEALT(i * TEAM)];
}

// advance does a block of steps, and takes state 0's metric from all.
FLOW_INLINE void advance(int *metrics, int of_state_0, local const uint *soft, float scale, local int *dealt, int member) {
#if UNROLL
#pragma unroll
#else
#pragma unroll 1
#endif
  for (int step = 0; step < BLOCK; step++) {
    // The member's own bits invert the same bits of all its labels.
    const int since = step % STRETCH + 1, inverted = parities(state_of(0, member, since));
    int costs[1 << N], next[HELD];
    costs[0] = step == 0 ? -of_state_0 : 0;
#pragma unroll
    for (int j = 0; j < N; j++) {
      const int cost = quantize(as_float(soft[step * N + j]), scale, UNIT, LIMIT) * (1 << BLOCK);
      const int of_zero = inverted >> j & 1 ? cost : 0;
#pragma unroll
      for (int label = 0; label < 1 << (N - 1); label++) {
        if (label < 1 << j) {
          costs[(1 << j) + label] = costs[label] + (cost - of_zero);
          costs[label] += of_zero;
        }
      }
    }
    const int mark = 1 << (BLOCK - 1 - step);
#pragma unroll
    for (int i = 0; i < HELD; i++) {
      const int label = parities(state_of(i, 0, since)) ^ INVERTED;
      next[i] = min(metrics[i / 2] + costs[label], metrics[i / 2 + HELD / 2] + (costs[label ^ parities(STATES)] | mark));
    }
#pragma unroll
    for (int i = 0; i < HELD; i++) metrics[i] = next[i];
    if (TEAM > 1 && since == STRETCH) deal(metrics, dealt, member);
  }
}

FLOW_INLINE uint low_bytes(const int *four) {
  return (four[0] & 255u) | (four[1] & 255u) << 8 | (four[2] & 255u) << 16 | (uint)four[3] << 24;
}

kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void viterbi(FLOW_PARAMS) {
  local uint rows[TEAMS * PITCH];
  local int all_dealt[TEAM > 1 ? TEAMS * TEAM_PITCH : 1];
  const uint own = get_local_id(0), member = own % TEAM, segments = (skip + count + BITS - 1) / BITS * PARTS;
  local uint *row = rows + own / TEAM * PITCH;
  local int *dealt = all_dealt + (TEAM > 1 ? own / TEAM * TEAM_PITCH : 0);
  global uint *saved = decisions + get_group_id(0) * ((WINDOW - WARM_UP) / BLOCK * (HELD / 4) * GROUP) + own;

  for (uint first = get_group_id(0) * TEAMS; first < segments; first += get_num_groups(0) * TEAMS) {
    uint reference = NO_PEAK;
    for (uint step = 0; step < WINDOW; step += SOFT_GROUP) {
      load_tile(FLOW_ARGS, rows, first, segments - 1, step);
      for (int j = 0; j < N; j++) {
        uint peak = 0;
#pragma unroll
        for (int i = 0; i < SOFT_GROUP; i++) peak = raise_peak(peak, as_float(row[j * SOFT_GROUP + i]));
        reference = lower_reference(reference, peak);
      }
    }
    const float scale = reciprocal(reference);

    int metrics[HELD], of_state_0 = 0;
#pragma unroll
    for (int i = 0; i < HELD; i++) metrics[i] = 0;
    for (int step = 0; step < WINDOW; step += SOFT_GROUP) {
      load_tile(FLOW_ARGS, rows, first, segments - 1, step);
#pragma unroll 1
      for (int within = 0; within < SOFT_GROUP; within += BLOCK) {
        advance(metrics, of_state_0, row + within * N, scale, dealt, member);
        const int block = (step + within - WARM_UP) / BLOCK;
        if (block >= 0) {
#pragma unroll
          for (int i = 0; i < HELD / 4; i++) saved[(block * (HELD / 4) + i) * GROUP] = low_bytes(metrics + 4 * i);
        }
#pragma unroll
        for (int i = 0; i < HELD; i++) metrics[i] &= ~255;
        of_state_0 = TEAM > 1 ? dealt[0] & ~255 : metrics[0];
      }
    }

    if (TEAM > 1) barrier(CLK_GLOBAL_MEM_FENCE);
    if (member == 0) {
      int best = INT_MAX;
#pragma unroll
      for (int state = 0; state < STATES; state++) best = min(best, (TEAM > 1 ? dealt[DEALT(state)] & ~255 : metrics[state]) | state);
      uint path = best & 255;
      for (int block = (WINDOW - WARM_UP) / BLOCK - 1; block >= 0; block--) {
        const uint i = path / TEAM;
        path |= (saved[(block * (HELD / 4) + i / 4) * GROUP + path % TEAM] >> i % 4 * 8 & 255) << MEMORY;
        if (block < SEGMENT / BLOCK) ((local uchar *)row)[block] = path;
        path >>= BLOCK;
      }
    }

    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    for (uint segment = first; segment < min(first + TEAMS, segments); segment++) {
      local const uchar *bytes = (local const uchar *)(rows + (segment - first) * PITCH);
      const int within = segment % PARTS * SEGMENT, at = (int)(segment / PARTS) * BITS + within - skip;
      const int end = min(min(SEGMENT, BITS - within), count - at);
      for (int i = max(0, -at) + own; i < end; i += GROUP) FLOW_STORE(at + i, (uchar)(bytes[i / 8] >> (7 - i % 8) & 1));
    }
  }
}
