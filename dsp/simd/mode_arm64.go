//go:build !noasm

package simd

// flushBits is FPCR's flush-to-zero, which covers operands and results.
const flushBits = 1 << 24

func getMode() uint64
func setMode(mode uint64)
