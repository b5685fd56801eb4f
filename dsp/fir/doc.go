// Package fir runs FIR filters on the host, by whichever method costs least:
// directly, in polyphase form or by overlap-save. Its inner loops have AVX2 and
// FMA assembly, chosen at run time, and plain Go twins, which serve other
// processors and the noasm build tag. It knows slices, and nothing of streams
// or blocks; it keeps no state from one call to the next.
package fir
