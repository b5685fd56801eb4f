//go:build (amd64 || arm64) && !noasm

package filter

import (
	"math"
	"slices"
	"testing"

	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/flow/flowtest"
	"github.com/flowrun/flowrun/internal/testing/testdevice"
	"github.com/flowrun/flowrun/scheduler"
)

// Denormals are taken for zero, which is what keeps them from being slow.
func TestFiltersFlushDenormals(t *testing.T) {
	x := slices.Repeat([]float32{1e-40}, 5000)
	for _, c := range [][2]string{
		{"fir", "taps: [1000, 1000]"}, {"fir", "taps: {lowpass: 1k, gain: 1000}"}, {"resample", "rate: 44.1k"},
		{"resample", "ratio: 1.00001"}, {"moving_average", "length: 500"}, {"iir", "lowpass: 1k"}, {"deemphasis", "tau: 50us"},
	} {
		block, err := written(t, c[0], c[1])
		if err != nil {
			t.Fatal(err)
		}
		y := onHost[float32, float32](t, block, audioRate, x).Items
		if i := slices.IndexFunc(y, func(v float32) bool { return math.Float32bits(v)<<1 != 0 }); i >= 0 || len(y) == 0 {
			t.Errorf("%v: of %d items, item %d is not 0", c, len(y), i)
		}
	}
}

// A GPU is as fast on denormals, and keeps them.
func TestOnlyACPUDeviceFlushesDenormals(t *testing.T) {
	device := testdevice.Choose(t)
	c := flowtest.Case[float32, float32]{
		New: func() flow.Block { return &FIR{Taps: Taps{Real: []float64{1000, 1000}}} },
		In:  [][]float32{slices.Repeat([]float32{1e-40}, 100)}, Want: make([][]float32, 1),
	}
	y := flowtest.Run(t, c, scheduler.Options{Device: device.ID}, 0)[0].Items
	if flushed := y[50] == 0; flushed != device.IsCPU() {
		t.Errorf("on %s it gives %g", device.Name, y[50])
	}
}
