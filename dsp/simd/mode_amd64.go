//go:build !noasm

package simd

// flushBits are MXCSR's flush-to-zero and denormals-are-zero.
const flushBits = 1<<15 | 1<<6

func getMode() uint64
func setMode(mode uint64)
