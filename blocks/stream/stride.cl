// Copies every in_stride-th item to every out_stride-th place. An item is
// width elements of the type T, and a work-item copies one element.
kernel void stride(global const T *in, ulong in_at, global T *out, ulong out_at,
                   uint in_stride, uint out_stride, uint width) {
  const size_t i = get_global_id(0);
#ifdef VECTORS
  const size_t element = i % width, start = i - element;
#else
  const size_t element = 0, start = i;
#endif
  out[out_at + start * out_stride + element] = in[in_at + start * in_stride + element];
}
