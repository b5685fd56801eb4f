// The kernels of the tests of types, stages and counts, in one program.
#define WIDTHS(T) T T##_1, T##2 T##_2, T##3 T##_3, T##4 T##_4, T##8 T##_8, T##16 T##_16
#define LASTS(T) (T##_1 + T##_2.y + T##_3.z + T##_4.w + T##_8.s7 + T##_16.sf)

kernel void narrow(global const float *in, global float *between, WIDTHS(char), WIDTHS(uchar), WIDTHS(short), WIDTHS(ushort), WIDTHS(int), WIDTHS(uint)) {
  between[get_global_id(0)] = in[get_global_id(0)] + LASTS(char) + LASTS(uchar) + LASTS(short) + LASTS(ushort) + LASTS(int) + LASTS(uint);
}

kernel void wide(global float *between, WIDTHS(long), WIDTHS(ulong)) { between[get_global_id(0)] += LASTS(long) + LASTS(ulong); }

kernel void real(global const float *between, global float *out, WIDTHS(float), WIDTHS(double)) {
  out[get_global_id(0)] = between[get_global_id(0)] + LASTS(float) + LASTS(double);
}

struct __attribute__((packed)) tight { char a; int b; };
typedef union { uchar bytes[3]; short word; } either;
typedef struct {
  char tag;
  float3 v;
  struct tight tight[2];
  either e, f;
  enum { OFF, ON } mode;
  struct { ushort grid[2][1 + 2]; } inner;
  long last;
} __attribute__((aligned(32))) nested;

kernel void fields(global const float *in, global float *out, nested one, global const nested *more) {
  nested n = in[get_global_id(0)] > 0 ? more[1] : one;
  float all[] = {n.tag, n.v.z, n.tight[1].b, n.e.word, n.f.bytes[2], n.mode, n.inner.grid[1][2], n.last};
  for (int i = 0; i < 8; i++) out[8 * get_global_id(0) + i] = all[i];
}

kernel void turn(global const uchar3 *in, global uchar3 *out) { out[get_global_id(0)] = in[get_global_id(0)] + in[get_global_id(0) + 1].yzx; }

// Writes each item x % modulus times.
kernel void repeat(global const uint *in, global uint *out, global uint *negated, global uint *n, uint modulus) {
  size_t i = get_global_id(0);
  n[i] = in[i] % modulus;
  for (uint j = 0; j < min(n[i], 3u); j++) out[3 * i + j] = in[i], negated[3 * i + j] = ~in[i];
}

kernel void odd(global const uchar *in, global uchar3 *out, global uint *n) {
  out[get_global_id(0)] = in[get_global_id(0)] + (uchar3)(0, 1, 2);
  n[get_global_id(0)] = in[get_global_id(0)] % 2;
}

kernel void paint(global const float *in, write_only image2d_t canvas) {
  write_imagef(canvas, (int2)(get_global_id(0), get_global_id(1)), (float4)(in[4 * get_global_id(1) + get_global_id(0)]));
}

kernel void mirror(read_only image2d_t canvas, global float *out, read_only image1d_t gains, sampler_t wrap, uint first_item) {
  int2 at = (int2)(3 - get_global_id(0), get_global_id(1));
  float gain = read_imagef(gains, wrap, (first_item / 4 + at.y + 0.5f) / 2).y;
  out[4 * get_global_id(1) + get_global_id(0)] = gain * read_imagef(canvas, at).x;
}
