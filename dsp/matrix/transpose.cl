// Transposes matrices of ROWS by COLUMNS. A group reads a tile of HEIGHT by
// BREADTH along its rows into local memory, and writes it along its columns. Where
// a tile is a whole matrix, a group takes those of BATCH steps, whose rows follow each other.
#define ACROSS CEIL_DIV(COLUMNS, BREADTH)
#define DOWN CEIL_DIV(ROWS, HEIGHT)
#define ELEMENTS (BATCH * HEIGHT * BREADTH)
#define LOADS CEIL_DIV(ELEMENTS, GROUP_SIZE)

GROUP_KERNEL transpose(FLOW_PARAMS) {
  local FLOW_IN tile[BATCH * HEIGHT * PITCH];
  const uint id = LOCAL_ID, group = get_group_id(0);
  const uint top = group % DOWN * HEIGHT, left = group / DOWN % ACROSS * BREADTH, step = group / (DOWN * ACROSS) * BATCH;
  const uint matrices = BATCH > 1 ? min(FLOW_STEPS - step, BATCH) : 1;
  const uint height = ROWS % HEIGHT ? min(ROWS - top, HEIGHT) : HEIGHT;
  const uint breadth = COLUMNS % BREADTH ? min(COLUMNS - left, BREADTH) : BREADTH;
  const uint from = (step * ROWS + top) * COLUMNS + left, to = (step * COLUMNS + left) * ROWS + top;

  // Places past an edge read the first again, so that no load needs a branch.
  FLOW_IN values[LOADS];
  EACH(j, LOADS) {
    const uint i = id + j * GROUP_SIZE, row = i / BREADTH, column = i % BREADTH;
    const bool exists = i < matrices * height * BREADTH && column < breadth;
    values[j] = FLOW_LOAD(from + (exists ? i + row * (COLUMNS - BREADTH) : 0));
  }
  EACH(j, LOADS) {
    const uint i = id + j * GROUP_SIZE;
    if (i < ELEMENTS) tile[i + i / BREADTH * (PITCH - BREADTH)] = values[j];
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  EACH(j, LOADS) {
    const uint i = min(id + j * GROUP_SIZE, ELEMENTS - 1), matrix = BATCH > 1 ? i / (HEIGHT * BREADTH) : 0;
    values[j] = tile[i % HEIGHT * PITCH + i / HEIGHT + matrix * (HEIGHT * PITCH - BREADTH)];
  }
  EACH(j, LOADS) {
    const uint i = id + j * GROUP_SIZE, row = i % HEIGHT, column = i / HEIGHT;
    if (i < matrices * breadth * HEIGHT && row < height) FLOW_STORE(to + i + column * (ROWS - HEIGHT), values[j]);
  }
}
