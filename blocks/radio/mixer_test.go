package radio_test

import (
	"math"
	"math/cmplx"
	"testing"

	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/flow/flowtest"
)

func TestMixer(t *testing.T) {
	const n, rate = 5000, 2.4e6
	x := flowtest.Noise[complex64](n, 1)
	for _, f := range []float64{250e3, -1.1e6 / 3, 0} {
		flowtest.Check(t, flowtest.Case[complex64, complex64]{
			New: maker(t, "mixer", values{"frequency": f}), In: [][]complex64{x}, Rate: rate, Tolerance: 1e-6,
			Want: [][]complex64{made(n, func(i int) complex64 { return complex64(complex128(x[i]) * turn(f*float64(i)/rate)) })},
		})
	}
	r := flowtest.Noise[float32](n, 2)
	flowtest.Check(t, flowtest.Case[float32, complex64]{
		New: maker(t, "mixer", values{"frequency": "19k"}), In: [][]float32{r}, Rate: rate, Tolerance: 1e-6,
		Want: [][]complex64{made(n, func(i int) complex64 { return complex64(complex(float64(r[i]), 0) * turn(19e3*float64(i)/rate)) })},
	})
}

// A new rate retunes the oscillator, as a new frequency does.
func TestMixerKeepsItsPhaseThroughAChange(t *testing.T) {
	const n, at, f = 3000, 1237, -1e6 / 7
	flowtest.Check(t, flowtest.Case[complex64, complex64]{
		New: maker(t, "mixer", values{"frequency": f}), Rate: 8e6, Frequency: 100e6, Tolerance: 1e-6,
		In:         [][]complex64{made(n, func(int) complex64 { return 1 })},
		Labels:     []flow.Label{{Index: at, Key: flow.LabelRate, Value: 3e6}, {Index: 2000, Key: flow.LabelFrequency, Value: 90e6}},
		WantLabels: []flow.Label{{Index: at, Key: flow.LabelRate, Value: 3e6}, {Index: 2000, Key: flow.LabelFrequency, Value: 90e6 - f}},
		Want: [][]complex64{made(n, func(i int) complex64 {
			return complex64(turn(f*float64(min(i, at))/8e6 + f*float64(max(i-at, 0))/3e6))
		})},
	})
}

func TestFMDemod(t *testing.T) {
	for _, c := range []struct {
		v     values
		gain  float64
		frame int
	}{{nil, 1, 1}, {values{"gain": -2.5}, -2.5, 1}, {values{"gain": 0}, 0, 1}, {values{"deviation": "5k"}, 48e3 / (2 * math.Pi * 5e3), 37}} {
		x := flowtest.Noise[complex64](37*100, 3)
		x[0], x[500], x[900] = -1-1i, 0, complex(float32(math.NaN()), 0)
		want := made(len(x), func(i int) float32 {
			var before complex128
			if i >= c.frame {
				before = complex128(x[i-c.frame])
			}
			if z := complex128(x[i]) * cmplx.Conj(before); z != 0 {
				return float32(c.gain * cmplx.Phase(z))
			}
			return 0
		})
		flowtest.Check(t, flowtest.Case[complex64, float32]{
			New: maker(t, "fm_demod", c.v), In: [][]complex64{x}, Want: [][]float32{want}, Rate: 48e3, Frame: c.frame, Tolerance: 1e-6,
		})
	}
}
