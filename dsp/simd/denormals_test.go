package simd

import (
	"runtime"
	"testing"
)

//go:noinline
func halve(x float32) float32 { return x / 2 }

func TestTheModeIsRestored(t *testing.T) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	mode := FlushDenormals()
	during := halve(2e-38)
	mode.Restore()
	if after := halve(2e-38); (during == 0) != (flushBits != 0) || after == 0 {
		t.Errorf("half of 2e-38 is %g while flushing, and %g after", during, after)
	}
}
