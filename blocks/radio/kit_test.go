package radio_test

import (
	"math"
	"math/cmplx"
	"math/rand/v2"
	"testing"

	"github.com/flowrun/flowrun/blocks/radio"
	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/flow/flowtest"
	"github.com/flowrun/flowrun/scheduler"
)

type values = map[string]any

// maker makes a block as a topology would.
func maker(t testing.TB, name string, v values) func() flow.Block {
	var r flow.Registry
	radio.Register(&r)
	return func() flow.Block {
		block, err := r.New(name, v)
		if err != nil {
			t.Fatal(err)
		}
		return block
	}
}

func made[T any](n int, item func(i int) T) []T {
	items := make([]T, n)
	for i := range items {
		items[i] = item(i)
	}
	return items
}

func turn(turns float64) complex128 { return cmplx.Rect(1, 2*math.Pi*turns) }

// gaussian returns a source of complex noise of this RMS value.
func gaussian(seed uint64, rms float64) func() complex128 {
	random := rand.New(rand.NewPCG(seed, 7))
	return func() complex128 {
		return complex(random.NormFloat64()*rms/math.Sqrt2, random.NormFloat64()*rms/math.Sqrt2)
	}
}

// steady runs a block on the host, checks that no other cut or device changes
// its output by more than tolerance, and returns what it gave.
func steady[O, I flow.Element](t *testing.T, block func() flow.Block, in []I, rate, tolerance float64) *flowtest.Sink[O] {
	t.Helper()
	c := flowtest.Case[I, O]{New: block, In: [][]I{in}, Want: make([][]O, 1), Rate: rate, Tolerance: tolerance}
	sink := flowtest.Run(t, c, scheduler.Options{Device: "cpu"}, 0)[0]
	c.Want[0], c.WantLabels = sink.Items, sink.Labels
	flowtest.Check(t, c)
	return sink
}

func within(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%s is %.6g, want %.6g ± %.2g", what, got, want, tolerance)
	}
}

// like checks a block with one input and one output against a reference.
func like[I, O flow.Element](t *testing.T, block func() flow.Block, in []I, want []O, frame int, tolerance float64) {
	t.Helper()
	flowtest.Check(t, flowtest.Case[I, O]{New: block, In: [][]I{in}, Want: [][]O{want}, Rate: audioRate, Frame: frame, Tolerance: tolerance})
}

const audioRate = 16e3

var nan = float32(math.NaN())

// amplitudeAt returns the complex amplitude of a frequency, in turns an item.
func amplitudeAt[T float32 | complex64](items []T, frequency float64) (sum complex128) {
	for i, item := range items {
		x, ok := any(item).(complex64)
		if !ok {
			x = complex(2*any(item).(float32), 0)
		}
		sum += complex128(x) * turn(-frequency*float64(i))
	}
	return sum / complex(float64(len(items)), 0)
}

func norm(z complex128) float64 { return real(z)*real(z) + imag(z)*imag(z) }
