// Package convert holds the rules by which one element type becomes another,
// as Go loops and as OpenCL C that gives the same integers. It knows nothing
// of ports or vectors.
//
// An integer of b bits stands for x/2^(b−1), and an unsigned one is first
// lowered by 2^(b−1). The exception is cu8, which is (x − 127.5)/127.5. From
// float is the inverse, rounded to even and saturated, with 0 for NaN. Between
// integers there is only the offset and a shift, which rounds down. A real
// element becomes a complex one with zero as its imaginary part.
package convert
