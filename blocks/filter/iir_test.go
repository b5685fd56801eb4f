package filter

import (
	"math"
	"math/cmplx"
	"slices"
	"testing"
	"time"

	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/flow/flowtest"
)

// sosfilt runs sections whose a0 is 1, in transposed direct form II.
func sosfilt(sections [][6]float64, x []complex128) []complex128 {
	y := slices.Clone(x)
	for _, c := range sections {
		var s1, s2 complex128
		k := func(i int) complex128 { return complex(c[i], 0) }
		for n, x := range y {
			y[n] = k(0)*x + s1
			s1, s2 = k(1)*x-k(4)*y[n]+s2, k(2)*x-k(5)*y[n]
		}
	}
	return y
}

func checkRecursion[T item](t *testing.T, name, text string, sections [][6]float64) {
	x := flowtest.Noise[T](3001, 1)
	flowtest.Check(t, flowtest.Case[T, T]{
		New: func() flow.Block {
			block, err := written(t, name, text)
			if err != nil {
				t.Fatal(err)
			}
			return block
		},
		In: [][]T{x}, Want: [][]T{narrow[T](sosfilt(sections, widen(x)))}, Rate: audioRate, Tolerance: 1e-6,
	})
}

func TestIIRMatchesSciPy(t *testing.T) {
	for text, sections := range scipy(t).IIR {
		t.Run(text[:10], func(t *testing.T) {
			checkRecursion[float32](t, "iir", text, sections)
			checkRecursion[complex64](t, "iir", text, sections)
		})
	}
}

func TestDCBlocker(t *testing.T) {
	for text, cutoff := range map[string]float64{"{}": 4.8, "cutoff: 100": 100} {
		p := math.Tan(math.Pi/4 - math.Pi*cutoff/audioRate)
		checkRecursion[complex64](t, "dc_blocker", text, [][6]float64{{(1 + p) / 2, -(1 + p) / 2, 0, 1, -p, 0}})
	}
}

func TestDeemphasisFollowsTheAnalogueCurve(t *testing.T) {
	for _, rate := range []float64{8e3, 32e3, 48e3, 240e3} {
		for _, tau := range []time.Duration{50 * time.Microsecond, 75 * time.Microsecond, 750 * time.Microsecond} {
			for _, share := range []float64{0, 0.02, 0.1, 0.2, 1.0 / 3} {
				y := onHost[complex64, complex64](t, &Deemphasis{Tau: tau}, rate, narrow[complex64](tone(3000, share))).Items
				off := 20 * math.Log10(cmplx.Abs(complex128(y[2999]))*math.Hypot(1, 2*math.Pi*share*rate*tau.Seconds()))
				if !(math.Abs(off) <= 0.3) {
					t.Errorf("%v at %g of %g Hz is %.2f dB off", tau, share, rate, off)
				}
			}
		}
	}
}

func TestDeemphasisUndoesPreemphasis(t *testing.T) {
	x := flowtest.Noise[float32](3000, 1)
	flowtest.Check(t, flowtest.Case[float32, float32]{
		New: func() flow.Block { return &Deemphasis{} },
		In:  [][]float32{onHost[float32, float32](t, &Preemphasis{}, audioRate, x).Items}, Want: [][]float32{x}, Rate: audioRate, Tolerance: 1e-6,
	})
}

func TestRecursionForgets(t *testing.T) {
	x := make([]float32, 20_000)
	x[0], x[5], x[6] = 1, float32(math.NaN()), 1
	block := &IIR{Sections: [][6]float64{{1, 0, 0, 1, -0.9, 0}}}
	y := onHost[float32, float32](t, block, 0, x).Items
	if !math.IsNaN(float64(y[5])) || y[6] != 1 || y[7] != 0.9 {
		t.Errorf("around a NaN it gives %v", y[4:8])
	}
}
