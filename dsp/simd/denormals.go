package simd

import "runtime"

// Mode is the floating-point mode that a thread had.
type Mode uint64

// FlushDenormals makes the caller's arithmetic take denormal numbers (below
// 1.2e-38 in float32) for zero, until Restore. Many processors are otherwise
// tens of times slower on them. The mode is the thread's, so the goroutine
// keeps that to itself meanwhile, and should not wait.
//
//	defer simd.FlushDenormals().Restore()
func FlushDenormals() Mode {
	runtime.LockOSThread()
	old := getMode()
	setMode(old | flushBits)
	return Mode(old)
}

// Restore undoes [FlushDenormals].
func (m Mode) Restore() {
	setMode(uint64(m))
	runtime.UnlockOSThread()
}
