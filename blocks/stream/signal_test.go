package stream_test

import (
	"math"
	"math/cmplx"
	"slices"
	"testing"

	"github.com/flowrun/flowrun/blocks/stream"
	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/flow/flowtest"
	"github.com/flowrun/flowrun/scheduler"
)

// gives checks a source against f, everywhere or on the host alone.
func gives[T flow.Element](t *testing.T, device bool, params values, tolerance float64, f func(n int) T) {
	t.Run(flow.TypeOf[T]().String(), func(t *testing.T) {
		want := make([]T, 2500)
		for n := range want {
			want[n] = f(n)
		}
		params["format"] = flow.TypeOf[T]()
		c := flowtest.Case[T, T]{New: block(t, "signal_source", params), Want: [][]T{want}, Tolerance: tolerance}
		if device {
			flowtest.Check(t, c)
		} else if err := flowtest.Compare(flowtest.Run(t, c, scheduler.Options{Device: "cpu", Chunk: 333}, 0)[0].Items, want, tolerance); err != nil {
			t.Error(err)
		}
	})
}

func TestWaves(t *testing.T) {
	for wave, shape := range map[string]func(turn float64) float64{
		"tone":     func(turn float64) float64 { return math.Cos(2 * math.Pi * turn) },
		"square":   func(turn float64) float64 { return 1 - 2*math.Floor(2*turn) },
		"sawtooth": func(turn float64) float64 { return 2*turn - 1 },
		"triangle": func(turn float64) float64 { return 1 - 4*math.Abs(turn-0.5) },
		"constant": nil,
	} {
		t.Run(wave, func(t *testing.T) {
			// At −70 Hz, some items fall exactly on an edge.
			params := values{"wave": wave, "rate": "1k", "frequency": -70, "amplitude": 0.75}
			at := func(n int) complex128 {
				if shape == nil {
					return 0.75
				}
				return 0.75 * complex(shape(float64(n*930%1000)/1000), shape(float64((n*930+750)%1000)/1000))
			}
			gives(t, true, params, 1e-6, func(n int) complex64 { return complex64(at(n)) })
			gives(t, false, params, 1e-6, func(n int) float32 { return float32(real(at(n))) })
			gives(t, false, params, 1e-14, at)
			gives(t, wave == "tone", params, 1e-14, func(n int) float64 { return real(at(n)) })
			gives(t, wave == "triangle", params, 0, func(n int) int16 { return int16(math.RoundToEven(32768 * real(at(n)))) })
		})
	}
}

func TestCounter(t *testing.T) {
	params := values{"wave": "counter"}
	gives(t, true, params, 0, func(n int) float32 { return float32(n) })
	gives(t, true, params, 0, func(n int) [2]int8 { return [2]int8{int8(n)} })
	gives(t, false, params, 0, func(n int) complex128 { return complex(float64(n), 0) })
	gives(t, false, params, 0, func(n int) int16 { return int16(n) })
	gives(t, false, params, 0, func(n int) uint32 { return uint32(n) })
	gives(t, false, params, 0, func(n int) int64 { return int64(n) })
}

func take[T flow.Element](t *testing.T, device string, items uint64, blocks ...flow.Block) []T {
	sink := &flowtest.Sink[T]{}
	if _, err := scheduler.Run(t.Context(), chain(append(blocks, &stream.Head{Items: items}, sink)...), on(device)); err != nil {
		t.Fatal(err)
	}
	return sink.Items
}

func TestVectorsHoldConsecutiveElements(t *testing.T) {
	want := take[complex64](t, "cpu", 3000, &stream.SignalSource{Rate: 3000, Frequency: 7, Amplitude: 1})
	for _, device := range []string{"cpu", flowtest.Device(t)} {
		got := take[complex64](t, device, 1000, &stream.SignalSource{Format: flow.CF32.Vector(3), Rate: 1000, Frequency: 7, Amplitude: 1})
		if err := flowtest.Compare(got, want, 1e-6); err != nil {
			t.Errorf("%s: %v", device, err)
		}
	}
}

func TestToneDoesNotDrift(t *testing.T) {
	for _, device := range []string{"cpu", flowtest.Device(t)} {
		got := take[complex64](t, device, 1, &stream.SignalSource{Rate: 100e6, Frequency: 1, Amplitude: 1}, &stream.Skip{Items: 25e6})
		if len(got) != 1 || cmplx.Abs(complex128(got[0])-1i) > 1e-6 {
			t.Errorf("%s: item 25,000,000 is %v, want 0+1i", device, got)
		}
	}
}

func TestNoise(t *testing.T) {
	const n = 200_000
	noise := func(format flow.Type, seed uint32) *stream.SignalSource {
		return &stream.SignalSource{Wave: "noise", Format: format, Amplitude: 2, Seed: seed}
	}
	reals, other := take[float32](t, "cpu", n, noise(flow.F32, 1)), take[float32](t, "cpu", n, noise(flow.F32, 2))
	pairs := take[complex64](t, "cpu", n, noise(flow.CF32, 1))
	// Each bound is five standard errors.
	for name, m := range map[string]struct {
		of              func(i int) float64
		want, deviation float64
	}{
		"mean":          {func(i int) float64 { return float64(reals[i]) }, 0, 2},
		"power":         {func(i int) float64 { return math.Pow(float64(reals[i]), 2) }, 4, 4 * math.Sqrt2},
		"fourth moment": {func(i int) float64 { return math.Pow(float64(reals[i]), 4) }, 48, 16 * math.Sqrt(96)},
		"lag 1":         {func(i int) float64 { return float64(reals[i] * reals[(i+1)%n]) }, 0, 4},
		"lag 2":         {func(i int) float64 { return float64(reals[i] * reals[(i+2)%n]) }, 0, 4},
		"across seeds":  {func(i int) float64 { return float64(reals[i] * other[i]) }, 0, 4},
		"complex power": {func(i int) float64 { return math.Pow(cmplx.Abs(complex128(pairs[i])), 2) }, 4, 4},
	} {
		var mean float64
		for i := range n {
			mean += m.of(i) / n
		}
		if math.Abs(mean-m.want) > 5*m.deviation/math.Sqrt(n) {
			t.Errorf("%s is %g, want %g", name, mean, m.want)
		}
	}
	params := values{"wave": "noise", "amplitude": 2, "seed": 1}
	gives(t, true, params, 1e-6, func(n int) float32 { return reals[n] })
	gives(t, true, params, 1e-6, func(n int) complex64 { return pairs[n] })
}

// heldSink takes nothing until it is let go, so that the source is still near its start.
type heldSink struct {
	flowtest.Sink[complex64]
	release chan struct{}
}

func (h *heldSink) Work(env *flow.Env) error {
	<-h.release
	return h.Sink.Work(env)
}

func TestLiveChangeKeepsThePhase(t *testing.T) {
	const change, n = 150_001, 160_000
	want := make([]complex64, n)
	for i := range want {
		turn := (7*min(i, change) + 31*max(i-change, 0)) % 1000
		want[i] = complex64(cmplx.Rect(float64(1+i/change), 2*math.Pi*float64(turn)/1000))
	}
	for _, device := range []string{"cpu", flowtest.Device(t)} {
		sink, options := &heldSink{release: make(chan struct{})}, on(device)
		options.Chunk = 1000
		run, err := scheduler.Start(t.Context(), chain(&stream.SignalSource{Rate: 1000, Frequency: 7, Amplitude: 1}, &stream.Head{Items: n}, sink), options)
		if err != nil {
			t.Fatal(err)
		}
		errs := []error{run.Set("a", "frequency", flow.At{Index: change, Value: 31}), run.Set("a", "amplitude", flow.At{Index: change, Value: 2})}
		close(sink.release)
		errs = append(errs, run.Wait(), flowtest.Compare(sink.Items, want, 1e-6))
		if slices.ContainsFunc(errs, func(err error) bool { return err != nil }) {
			t.Errorf("%s: %v", device, errs)
		}
	}
}
