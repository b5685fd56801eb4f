// A Mode S frame opens with pulses at 0, 1, 3.5 and 4.5 us, and its bits begin
// at 8 us. A sample lasts 0.5 us:
//
//   sample  0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 | 16 17
//   pulse   #   #         #   #                   | first bit
//
// Pulses spill into the sample before or the sample after, so 3 or 6 is quiet,
// and so is every sample that is not beside a pulse. A frame's bits are never
// quiet for three samples, so a strong frame cannot pass for a preamble and
// hide a weak one. Nor can its end, which looks like the first two pulses alone:
// they count for no more than the last two.
//
// The score is how far the pulses' mean level stands above the loudest quiet
// sample, or 0. Its sign is the first bit, which tells the frame's length:
// positive for 112 bits, negative for 56.
kernel void preamble(global const ushort *in, global short *out)
{
    size_t n = get_global_id(0);
    global const ushort *s = in + n;
    int pulses = min(s[0] + s[2], s[7] + s[9]) + s[7] + s[9];
    int early = max(min(s[3], s[6]), max(s[4], s[5]));
    int late = max(max(s[11], s[12]), max(s[13], s[14]));
    int score = max(pulses - 4 * max(early, late), 0) >> 3;
    out[n] = s[16] > s[17] ? score : -score;
}
