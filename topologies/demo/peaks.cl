// The PEAKS highest peaks of a spectrum, highest first, as (kHz, amplitude).
kernel void peaks(global const float *in, global float2 *out, float span_khz)
{
    in += get_global_id(0) * BINS;
    out += get_global_id(0) * PEAKS;

    float ceiling = INFINITY;
    for (int p = 0; p < PEAKS; p++) {
        float height = 0.0f, bin = 0.0f, offset = 0.0f;
        for (int k = 0; k < BINS; k++) {
            float left = in[(k + BINS - 1) % BINS], here = in[k], right = in[(k + 1) % BINS];
            if (here > left && here >= right && here > height && here < ceiling) {
                height = here;
                bin = k < BINS / 2 ? k : k - BINS;
                // Under a Hann window, the neighbours tell how far the tone is from its bin.
                offset = 2.0f * (right - left) / (left + 2.0f * here + right);
            }
        }
        // That far away, the window's response is sinc(offset) / (1 - offset^2).
        float sinc = offset == 0.0f ? 1.0f : sinpi(offset) / (M_PI_F * offset);
        out[p] = (float2)((bin + offset) * span_khz / BINS, height * (1.0f - offset * offset) / sinc);
        ceiling = height;
    }
}
