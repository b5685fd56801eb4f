// The amplitude in each of BINS frequency bins, averaged over FRAMES frames:
//
//   out[k] = mean |sum w[n] x[n] exp(-2 pi i k n / BINS)| / sum w[n]
//
// where w is the Hann window. It is the plain Fourier sum, to be easy to read.
// A const pointer is an input and any other an output; float2 is cf32.
kernel void spectrum(global const float2 *in, global float *out)
{
    // One launch may run many steps, and the id counts through all of them.
    size_t id = get_global_id(0);
    int k = id % BINS;
    in += id / BINS * BINS * FRAMES;

    float2 sum[FRAMES];
    for (int f = 0; f < FRAMES; f++)
        sum[f] = 0.0f;
    for (int n = 0; n < BINS; n++) {
        float window = 1.0f - cospi(2.0f * n / BINS);
        float turn = -2.0f * (k * n % BINS) / BINS;
        float c = window * cospi(turn), s = window * sinpi(turn);
        for (int f = 0; f < FRAMES; f++) {
            float2 x = in[f * BINS + n];
            sum[f] += (float2)(x.x * c - x.y * s, x.x * s + x.y * c);
        }
    }
    float total = 0.0f;
    for (int f = 0; f < FRAMES; f++)
        total += length(sum[f]);
    out[id] = total / (BINS * FRAMES);
}
