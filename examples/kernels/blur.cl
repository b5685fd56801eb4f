constant sampler_t edge = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;

// Two rows of history come first, so row y + 2 of the input is the newest.
kernel void blur(read_only image2d_t in, write_only image2d_t out, read_only image2d_t weights) {
  int2 at = (int2)(get_global_id(0), get_global_id(1));
  float sum = 0;
  for (int y = 0; y < 3; y++)
    for (int x = 0; x < 3; x++)
      sum += read_imagef(weights, edge, (int2)(x, y)).x * read_imagef(in, edge, at + (int2)(x - 1, y)).x;
  write_imagef(out, at, (float4)(sum));
}
