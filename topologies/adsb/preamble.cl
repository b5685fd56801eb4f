// A Mode S frame opens with pulses at 0, 1, 3.5 and 4.5 us, and its bits begin
// at 8 us. A sample lasts 0.5 us:
//
//   sample  0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 | 16 17
//   pulse   #   #         #   #                   | first bit
//
// A pulse spills into the samples beside it, so only the others count as quiet.
// The score is how far the pulses' mean level stands above twice the quiet
// mean, or 0. Its sign is the first bit, which tells the frame's length:
// positive for 112 bits, negative for 56.
kernel void preamble(global const ushort *in, global short *out)
{
    size_t n = get_global_id(0);
    global const ushort *s = in + n;
    int pulses = s[0] + s[2] + s[7] + s[9];
    int quiet = s[4] + s[5] + s[11] + s[12] + s[13] + s[14];
    int score = max(3 * pulses - 4 * quiet, 0) >> 5;
    out[n] = s[16] > s[17] ? score : -score;
}
