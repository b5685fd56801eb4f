// One kernel for a chain of formulas. The generated text before it defines:
//
//   FLOW_PARAMS         the kernel's parameters
//   FLOW_ONE(i)         works out element i
//   FLOW_ALIGNED        whether every view starts on a pack of FLOW_WIDTH elements
//   FLOW_PACKS(at)      works out packs at, at + FLOW_GROUP, ... with wide loads and stores
//   FLOW_SPREAD(at)     the same number of elements, at, at + FLOW_GROUP, ..., loads first
//   FLOW_SPAN           the elements of one work-group

#ifdef FLOW_SERIAL

// A CPU runs a work-group as a loop in any case. Writing the loop out gives the
// vectoriser a body with no branch, and needs only one size of group.
kernel void flow_elementwise(FLOW_PARAMS) {
  const size_t start = get_global_id(0) * FLOW_SPAN;
  const size_t end = start + FLOW_SPAN < flow_elements ? start + FLOW_SPAN : flow_elements;
  FLOW_TALLY
  for (size_t i = start; i < end; i++) FLOW_ONE(i);
  FLOW_REPORT
}

#else

// Neighbouring work-items touch neighbouring memory, and each has several
// loads in flight: with one, a GPU's memory is idle much of the time.
kernel void flow_elementwise(FLOW_PARAMS) {
  const size_t start = get_group_id(0) * FLOW_SPAN, id = get_local_id(0);
  FLOW_TALLY
  if (start + FLOW_SPAN > flow_elements) {
    for (size_t i = start + id; i < flow_elements; i += FLOW_GROUP) FLOW_ONE(i);
  } else if (FLOW_ALIGNED) {
    FLOW_PACKS(start / FLOW_WIDTH + id);
  } else {
    FLOW_SPREAD(start + id);
  }
  FLOW_REPORT
}

#endif
