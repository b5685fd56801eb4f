// Sums x[i] conj(x[j]) for i >= j, and delivers each with its mirror image. A job is
// one channel of one row of groups.cl, and a group does SLOTS of them side by side.
// Each has TILES work-items, which keep the sums of a tile in registers: HEIGHT by BREADTH,
// or on the diagonal a triangle of HEIGHT, which is as much work. Where there are more
// than SIDE inputs, a group does one block of the matrix, and holds two PANELS of inputs.
#define SPAN (PANELS * SIDE)
#define LOADERS (TILES < SPAN ? TILES : SPAN)
#define LOADS CEIL_DIV(SPAN, LOADERS)
#define TRIANGLE(i) ((i) * ((i) + 1) / 2)
#define LARGER(a, b) ((a) > (b) ? (a) : (b))
#define SUMS LARGER(HEIGHT * BREADTH, TRIANGLE(HEIGHT))

// Neighbouring tiles read neighbouring places, and the gap does the same for the loaders.
#define PITCH (SPAN / BREADTH * SLOTS + 4)
#define PLACE(input) ((input) % BREADTH * PITCH + (input) / BREADTH * SLOTS)
#define FRAME (BREADTH * PITCH)

// The results leave through local memory, TOGETHER slots at a time, so that they are written in order.
#define RESULT_AT(slot, i, j) (((slot) * SIDE + (i)) * (SIDE + 1) + (j))

// Fetches DEPTH frames from t on. Unless all exist, those past the row's end repeat its first.
#define SNAPSHOT (INPUTS * CHANNELS)
#define FETCH(t, all) \
  EACH(j, LOADS) { \
    const uint own = loader + j * LOADERS, input = min(own < SIDE ? block.x + own : block.y + own - SIDE, INPUTS - 1); \
    const uint at = start + input * INPUT_APART; \
    EACH(d, DEPTH) \
      next[j][d] = FLOW_LOAD(all ? (size_t)(at + (t) * SNAPSHOT) + d * SNAPSHOT : at + ((t) + d < loaded.y ? (t) + d : 0) * SNAPSHOT); \
  }

FLOW_INLINE void add_rectangle(FLOW_IN *sums, local const FLOW_IN *down, local const FLOW_IN *across) {
  FLOW_IN b[BREADTH];
  EACH(j, BREADTH) b[j] = conjugate(across[PLACE(j)]);
  EACH(i, HEIGHT) {
    const FLOW_IN a = down[PLACE(i)];
    EACH(j, BREADTH) sums[i * BREADTH + j] = add_product(sums[i * BREADTH + j], a, b[j]);
  }
}

FLOW_INLINE void add_triangle(FLOW_IN *sums, local const FLOW_IN *down) {
  FLOW_IN a[HEIGHT];
  EACH(i, HEIGHT) {
    a[i] = down[PLACE(i)];
    EACH(j, HEIGHT) if (j < i) sums[TRIANGLE(i) + j] = add_product(sums[TRIANGLE(i) + j], a[i], conjugate(a[j]));
    sums[TRIANGLE(i) + i] = add_power(sums[TRIANGLE(i) + i], a[i]);
  }
}

// Delivers the results of some jobs from local memory, and their mirror images.
FLOW_INLINE void deliver_all(FLOW_PARAMS, local const FLOW_IN *results, uint first, uint jobs, int2 block) {
  _Pragma("unroll 2") for (uint n = LOCAL_ID; n < jobs * (SIDE * SIDE); n += GROUP_SIZE) {
    const uint slot = n / (SIDE * SIDE), i = n / SIDE % SIDE, j = n % SIDE;
    const uint row = (first + slot) / CHANNELS, matrix = (first + slot) % CHANNELS * (INPUTS * INPUTS);
    EACH(mirrored, PANELS) {
      const uint a = (mirrored ? block.y : block.x) + i, b = (mirrored ? block.x : block.y) + j;
      const FLOW_IN sum = results[a < b ? RESULT_AT(slot, j, i) : RESULT_AT(slot, i, j)];
      if (a < INPUTS && b < INPUTS && !(mirrored && block.x == block.y))
        deliver(FLOW_ARGS, row, matrix + a * INPUTS + b, a < b ? conjugate(sum) : a > b ? sum : REAL_PART(sum));
    }
  }
}

GROUP_KERNEL covariance(FLOW_PARAMS) {
  local FLOW_IN shared[LARGER(2 * DEPTH * FRAME, RESULT_AT(TOGETHER, 0, 0))];
  const uint id = LOCAL_ID, jobs = GROUPS * PARTS * CHANNELS, first = get_group_id(0) / BLOCKS * SLOTS;

  // Two neighbours have tiles of the same rows, which local memory then serves at once.
  const uint pair = TILES % 2 ? 1 : 2, slot = id / pair % SLOTS;
  const int2 block = BLOCKS > 1 ? blocks[get_group_id(0) % BLOCKS] : 0, tile = tiles[id / (pair * SLOTS) * pair + id % pair];
  const bool triangle = PANELS == 1 && (TILES == 1 || tile.x == tile.y);
  const uint down = PLACE((uint)tile.x) + slot, across = PLACE((uint)tile.y + SPAN - SIDE) + slot;

  // Neighbouring work-items load what is neighbouring in global memory.
  const uint loader = INPUT_APART > 1 ? id / SLOTS : id % TILES, loader_slot = INPUT_APART > 1 ? id % SLOTS : id / TILES;
  const uint loader_job = min(first + loader_slot, jobs - 1);
  const uint2 loaded = frames_of(FLOW_ARGS, loader_job / CHANNELS);
  const uint start = loaded.x * SNAPSHOT + loader_job % CHANNELS * CHANNEL_APART;
  const uint frames = CHANNELS % SLOTS == 0 ? frames_of(FLOW_ARGS, first / CHANNELS).y : PART_FRAMES;

  // Frames pass through the two halves of local memory in turn, while the next are loaded.
  FLOW_IN sums[SUMS], next[LOADS][DEPTH];
  EACH(i, SUMS) sums[i] = 0;
  FETCH(0, false)
  _Pragma("unroll 1") for (uint from = 0; from < frames; from += DEPTH) {
    local FLOW_IN *now = shared + from % (2 * DEPTH) * FRAME;
    EACH(j, LOADS) {
      const uint own = loader + j * LOADERS;
      if (loader < LOADERS && own < SPAN) EACH(d, DEPTH) (now + PLACE(own) + loader_slot)[d * FRAME] = from + d < loaded.y ? next[j][d] : 0;
    }
    if (from + 2 * DEPTH <= loaded.y) {
      FETCH(from + DEPTH, true)
    } else {
      FETCH(from + DEPTH, false)
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    // Unrolled, these need so many registers that only one group fits a compute unit.
    if (triangle) {
      EACH_IN_TURN(d, DEPTH) add_triangle(sums, now + d * FRAME + down);
    } else {
      EACH_IN_TURN(d, DEPTH) add_rectangle(sums, now + d * FRAME + down, now + d * FRAME + across);
    }
  }

  _Pragma("unroll 1") for (uint from = 0; from < SLOTS; from += TOGETHER) {
    barrier(CLK_LOCAL_MEM_FENCE);
    local FLOW_IN *corner = shared + RESULT_AT(slot % TOGETHER, tile.x, tile.y);
    if (slot - from < TOGETHER && triangle) {
      EACH(i, HEIGHT) EACH(j, HEIGHT) if (j <= i) corner[RESULT_AT(0, i, j)] = sums[TRIANGLE(i) + j];
    } else if (slot - from < TOGETHER) {
      EACH(i, HEIGHT) EACH(j, BREADTH) corner[RESULT_AT(0, i, j)] = sums[i * BREADTH + j];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    deliver_all(FLOW_ARGS, shared, first + from, min(sub_sat(jobs, first + from), (uint)TOGETHER), block);
  }
}
