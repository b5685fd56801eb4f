// These agree with consume, produce and history in adsb.yaml.
#define STEP 128
#define RECORD 16
#define HISTORY 223

// Slices the best frame that ends within a step. The shortest frame is a step
// long, so two that end in one step overlap, and only the stronger is readable.
// Going by a frame's end means that no sample after it is needed.
//
// The record is 14 bytes of frame, the frame's length in bytes (0 for none),
// and the place of its last sample in the step.
kernel void slice(global const short *score, global const ushort *level, global uchar *out)
{
    size_t step = get_global_id(0);
    score += step * STEP + HISTORY;
    level += step * STEP + HISTORY;
    out += step * RECORD;

    // A score comes with its first bit's last sample, 222 or 110 before the
    // frame's. Packing score, length and place lets one max choose all three.
    int best = 0;
    for (int n = 0; n < STEP; n++)
        best = max(best, max(score[n - 222] * 256 + STEP, score[n - 110] * -256) + n);
    int last = best % STEP;
    int bytes = best < 256 ? 0 : best & STEP ? 14 : 7;

    // A bit is 1 when its pulse is in the first of its two samples.
    global const ushort *bit = level + last + 1 - 16 * bytes;
    for (int i = 0; i < 14; i++) {
        uint byte = 0;
        if (i < bytes)
            for (int j = 0; j < 16; j += 2)
                byte = byte << 1 | (bit[16 * i + j] > bit[16 * i + j + 1]);
        out[i] = byte;
    }
    out[14] = bytes;
    out[15] = last;
}
