package filter

import (
	"fmt"
	"math"
	"math/cmplx"
	"slices"
	"testing"

	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/flow/flowtest"
	"github.com/flowrun/flowrun/scheduler"
)

func TestFIR(t *testing.T) {
	reals, pairs := flowtest.Noise[float32](5003, 1), flowtest.Noise[complex64](5003, 2)
	t.Run("cf32", func(t *testing.T) { flowtest.Check(t, firCase[complex64, complex64](pairs, 128, false, 1, 1)) })
	t.Run("complex taps by 3", func(t *testing.T) { flowtest.Check(t, firCase[complex64, complex64](pairs, 37, true, 1, 3)) })
	t.Run("f32, complex taps, 6 for 4", func(t *testing.T) { flowtest.Check(t, firCase[float32, complex64](reals, 50, true, 6, 4)) })
	t.Run("more taps than items", func(t *testing.T) { flowtest.Check(t, firCase[float32, float32](reals[:1000], 4096, false, 1, 1)) })
	t.Run("a NaN passes", func(t *testing.T) {
		pairs[2000] = complex(float32(math.NaN()), 0)
		flowtest.Check(t, firCase[complex64, complex64](pairs, 128, false, 1, 1))
	})
}

func TestFIRKeepsTheTail(t *testing.T) {
	flowtest.Check(t, flowtest.Case[float32, float32]{
		New: func() flow.Block { return &FIR{Taps: Taps{Real: []float64{1, 1, 1}}, Decimate: 4} },
		In:  [][]float32{{1, 2, 3, 4, 5, 6, 7, 8, 9, 10}}, Want: [][]float32{{1, 12, 24}},
		Labels: []flow.Label{{Index: 9, Key: "last"}}, WantLabels: []flow.Label{{Index: 2, Key: "last"}},
	})
}

func TestFIRHistoryCrossesChunks(t *testing.T) {
	ones := slices.Repeat([]float32{1}, 100_000)
	want := make([]float32, len(ones))
	for n := range want {
		want[n] = float32(min(n+1, 100))
	}
	for _, device := range []string{"cpu", flowtest.Device(t)} {
		for _, chunk := range []int{1, 97, 4096} {
			n := len(ones)
			if chunk == 1 && device != "cpu" { // each item is several commands
				n = 1000
			}
			c := flowtest.Case[float32, float32]{
				New: func() flow.Block { return &FIR{Taps: Taps{Real: slices.Repeat([]float64{1}, 100)}} },
				In:  [][]float32{ones[:n]}, Want: [][]float32{nil},
			}
			got := flowtest.Run(t, c, scheduler.Options{Device: device, Chunk: chunk}, 0)[0].Items
			if err := flowtest.Compare(got, want[:n], 1e-6); err != nil {
				t.Errorf("device %s, chunk %d: %v", device, chunk, err)
			}
		}
	}
}

func TestFIRMovesLabels(t *testing.T) {
	for _, r := range []struct{ items, every, up, down int }{{24, 1, 1, 6}, {8000, 25, 5, 1}} {
		x, h := flowtest.Noise[float32](r.items, 1), []float32{1, -2, 3, 4, 5, 6, 5, 4, 3, -2, 1}
		taps := Taps{Complex: widen(h)}
		c := flowtest.Case[float32, complex64]{
			New: func() flow.Block { return &FIR{Taps: taps, Interpolate: r.up, Decimate: r.down} }, Tolerance: tolerance,
			In: [][]float32{x}, Want: [][]complex64{narrow[complex64](upFilterDown(widen(h), widen(x), r.up, r.down))},
		}
		for i := 0; i < r.items; i += r.every {
			c.Labels = append(c.Labels, flow.Label{Index: uint64(i), Key: "k", Value: i})
			if at := (i*r.up + len(h)/2) / r.down; at < len(c.Want[0]) {
				c.WantLabels = append(c.WantLabels, flow.Label{Index: uint64(at), Key: "k", Value: i})
			}
		}
		t.Run(fmt.Sprint(r), func(t *testing.T) { flowtest.Check(t, c) })
	}
}

func tone(n int, frequency float64) []complex128 {
	x := make([]complex128, n)
	for i := range x {
		x[i] = cmplx.Rect(1, 2*math.Pi*frequency*float64(i))
	}
	return x
}

// onHost returns what a block makes of a stream of this rate.
func onHost[I, O item](t *testing.T, block flow.Block, rate float64, x []I) *flowtest.Sink[O] {
	c := flowtest.Case[I, O]{New: func() flow.Block { return block }, In: [][]I{x}, Want: [][]O{nil}, Rate: rate}
	return flowtest.Run(t, c, scheduler.Options{Device: "cpu"}, 0)[0]
}

func TestInterpolatingDesignKeepsTheAmplitude(t *testing.T) {
	sink := onHost[complex64, complex64](t, &FIR{Taps: Taps{Lowpass: 400}, Interpolate: 4}, 1000, narrow[complex64](tone(500, 0.1)))
	if gain := cmplx.Abs(complex128(sink.Items[1999])); math.Abs(gain-1) > 2e-3 || sink.Stream.Rate != 4000 {
		t.Errorf("the gain is %g at a rate of %g, want 1 at 4000", gain, sink.Stream.Rate)
	}
}

func TestHilbert(t *testing.T) {
	for _, frequency := range []float64{0.03, 0.2, 0.47} {
		want := tone(400, frequency)
		got := onHost[float32, complex64](t, &Hilbert{}, 0, narrow[float32](want)).Items
		if err := flowtest.Compare(got[64:], narrow[complex64](want[32:368]), 2e-3); err != nil {
			t.Errorf("a cosine at %g: %v", frequency, err)
		}
	}
	// The least attenuation leaves the ideal taps, with no window.
	x, h := flowtest.Noise[float32](3000, 1), []complex128{-2i / (3 * math.Pi), 0, -2i / math.Pi, 1, 2i / math.Pi, 0, 2i / (3 * math.Pi)}
	flowtest.Check(t, flowtest.Case[float32, complex64]{
		New: func() flow.Block { return &Hilbert{Count: 7, Attenuation: 21} },
		In:  [][]float32{x}, Want: [][]complex64{narrow[complex64](upFilterDown(h, widen(x), 1, 1))}, Tolerance: tolerance,
	})
}

func TestCorrelator(t *testing.T) {
	x := flowtest.Noise[complex64](3000, 1)
	wide := widen(x)
	pattern, want := wide[1000:1200], make([]complex128, len(x))
	for n := range want {
		var energy complex128
		for j, p := range pattern {
			if energy += p * cmplx.Conj(p); n-len(pattern)+1+j >= 0 {
				want[n] += cmplx.Conj(p) * wide[n-len(pattern)+1+j]
			}
		}
		want[n] /= energy
	}
	if cmplx.Abs(want[1199]-1) > 1e-12 {
		t.Fatalf("the match gives %v", want[1199])
	}
	flowtest.Check(t, flowtest.Case[complex64, complex64]{
		New: func() flow.Block { return &Correlator{Pattern: Taps{Complex: pattern}} },
		In:  [][]complex64{x}, Want: [][]complex64{narrow[complex64](want)}, Tolerance: tolerance,
	})
	raw := onHost[float32, float32](t, &Correlator{Pattern: Taps{Real: []float64{1, 2}}, Raw: true}, 0, []float32{1, 2, 0})
	if !slices.Equal(raw.Items, []float32{2, 5, 2}) {
		t.Errorf("the raw sums are %v", raw.Items)
	}
}

func averageCase[T item](x []T, length int) flowtest.Case[T, T] {
	h := slices.Repeat([]complex128{complex(1/float64(length), 0)}, length)
	return flowtest.Case[T, T]{
		New: func() flow.Block { return &MovingAverage{Length: length} },
		In:  [][]T{x}, Want: [][]T{narrow[T](upFilterDown(h, widen(x), 1, 1))}, Tolerance: tolerance,
	}
}

func TestMovingAverage(t *testing.T) {
	reals, pairs := flowtest.Noise[float32](3001, 1), flowtest.Noise[complex64](3001, 2)
	reals[700], pairs[700] = float32(math.NaN()), complex64(cmplx.NaN())
	t.Run("11", func(t *testing.T) { flowtest.Check(t, averageCase(reals, 11)) })
	t.Run("100", func(t *testing.T) { flowtest.Check(t, averageCase(reals, 100)) })
	t.Run("1000", func(t *testing.T) { flowtest.Check(t, averageCase(pairs, 1000)) })

	ones := slices.Repeat([]float32{1}, 1000)
	ones[0] = 1e30
	if err := flowtest.Compare(onHost[float32, float32](t, &MovingAverage{Length: 300}, 0, ones).Items[300:], ones[300:], 1e-6); err != nil {
		t.Errorf("after a huge item: %v", err)
	}
}
