//go:build !(amd64 || arm64) || noasm

package simd

// Go itself has no way to the floating-point mode.
const flushBits = 0

func getMode() uint64 { return 0 }
func setMode(uint64)  {}
