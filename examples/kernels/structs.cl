typedef struct {
  uchar kind;
  float2 range;
} Limits;

typedef struct {
  float value;
  ushort kind, clipped;
} Sample;

kernel void clip(global const float *in, global Sample *out, Limits limits) {
  size_t i = get_global_id(0);
  float value = clamp(in[i], limits.range.x, limits.range.y);
  out[i] = (Sample){value, limits.kind, value != in[i]};
}
