package radio_test

import (
	"errors"
	"log/slog"
	"math"
	"math/cmplx"
	"testing"

	"github.com/flowrun/flowrun/blocks/radio"
	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/flow/flowtest"
	"github.com/flowrun/flowrun/scheduler"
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

// The phase of 1 Hz at 100 MS/s is a quarter turn at item 25,000,000, and again
// after any whole number of seconds.
func TestMixerDoesNotDrift(t *testing.T) {
	for _, index := range []int64{25e6, 25e6 + 11_000*100e6} { // past 2^40
		block := &radio.Mixer{Frequency: 1}
		s := flow.Setup{In: []flow.Stream{{Type: flow.CF32, Rate: 100e6}}, Out: make([]flow.Stream, 1)}
		if err := block.Setup(&s); err != nil {
			t.Fatal(err)
		}
		like(t, func() flow.Block { return &later{formula: block.Formula(), index: index} }, []complex64{1}, []complex64{1i}, 1, 1e-6)
	}
}

// later runs a formula as if its stream began at index.
type later struct {
	In      flow.In[complex64]
	Out     flow.Out[complex64]
	formula flow.Formula
	index   int64
}

func (l *later) Formula() flow.Formula {
	l.formula.Args["start"] = uint64(l.index)
	return flow.Formula{Code: "n += start;\n" + l.formula.Code, Args: l.formula.Args}
}

// Folded into its neighbours or not, the chain must agree with the host.
func TestLiveTuningInAFusedChain(t *testing.T) {
	const n, at, rate = 4000, 1500, 1e6
	want := made(n, func(i int) float32 { return map[bool]float32{true: 100e3, false: -37e3}[i <= at] })
	want[0] = 0
	for _, options := range []scheduler.Options{{Device: "cpu"}, {Device: flowtest.Device(t)}, {Device: flowtest.Device(t), NoFuse: true}} {
		var g flow.Graph
		sink, source := &flowtest.Sink[float32]{}, &held{Source: flowtest.Source[complex64]{Items: made(n, func(int) complex64 { return 1 }), Rate: rate}, start: make(chan struct{})}
		g.Add("in", source)
		g.Add("mixer", &radio.Mixer{Frequency: 100e3})
		g.Add("demod", &radio.FMDemod{Deviation: 1})
		g.Add("out", sink)
		g.Chain("in", "mixer", "demod", "out")
		options.Logger = slog.New(slog.DiscardHandler)
		running, err := scheduler.Start(t.Context(), &g, options)
		if err != nil {
			t.Fatal(err)
		}
		err = running.Set("mixer", "frequency", flow.At{Index: at, Value: -37e3})
		close(source.start)
		if err := errors.Join(err, running.Wait(), flowtest.Compare(sink.Items, want, 2e-6)); err != nil {
			t.Errorf("%+v: %v", options, err)
		}
	}
}

// held is a source that waits for start.
type held struct {
	flowtest.Source[complex64]
	start chan struct{}
}

func (h *held) Work(env *flow.Env) error {
	select {
	case <-h.start:
		return h.Source.Work(env)
	case <-env.Context.Done():
		h.Out.Produce(0)
		return nil
	}
}
