// The centre of pixel n is at n + 0.5.
kernel void lookup(global const float *in, global float2 *out, read_only image1d_t curve, read_only image3d_t cube, sampler_t smooth) {
  size_t i = get_global_id(0);
  float t = clamp(in[i] / 2 + 0.5f, 0.f, 1.f);
  out[i].x = read_imagef(curve, smooth, 4 * t + 0.5f).x;
  out[i].y = read_imagef(cube, smooth, (float4)(t, 0.25f, 1 - t, 0) + 0.5f).x;
}
