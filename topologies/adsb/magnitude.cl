// level = floor(|x|)
kernel void magnitude(global const short2 *in, global ushort *out)
{
    size_t n = get_global_id(0);
    int i = in[n].x, q = in[n].y;
    uint power = (uint)(i * i) + (uint)(q * q);

    // Devices round sqrt differently, but never by more than one here.
    uint root = (uint)sqrt((float)power);
    root -= root * root > power;
    root += (root + 1) * (root + 1) <= power;
    out[n] = root;
}
