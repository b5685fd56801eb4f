// Copies every in_stride-th item to every out_stride-th place. An item is width
// elements, and a work-item copies one. Port p's items begin p items into the
// single stream on the other side, which is the side with a stride.
kernel void stride(FLOW_PARAMS) {
  const size_t i = get_global_id(0), element = VECTORS ? i % width : 0, start = i - element;
  const size_t from = start * in_stride + (in_stride > 1 ? FLOW_PORT * width : 0);
  const size_t to = start * out_stride + (out_stride > 1 ? FLOW_PORT * width : 0);
  FLOW_STORE(to + element, FLOW_LOAD(from + element));
}
