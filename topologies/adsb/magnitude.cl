// level = floor(256 |x|), where x is a sample less the offset of 127.5.
kernel void magnitude(global const uchar2 *in, global ushort *out)
{
    size_t n = get_global_id(0);
    int i = 2 * in[n].x - 255, q = 2 * in[n].y - 255;
    uint power = (uint)(i * i + q * q) << 14;

    // Devices round sqrt differently, but never by more than one here.
    uint root = (uint)sqrt((float)power);
    root -= root * root > power;
    root += (root + 1) * (root + 1) <= power;
    out[n] = root;
}
