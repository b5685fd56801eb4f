// A polynomial in double precision, scaled three ways.
kernel void types(global const float *in, global float3 *out, constant double *powers, float3 scale, char shift) {
  size_t i = get_global_id(0);
  double x = in[i];
  out[i] = (float)(powers[0] + x * (powers[1] + x * powers[2])) * scale + (float)shift;
}
