package fft

import (
	"errors"
	"math"
	"math/cmplx"
	"slices"
	"testing"

	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/flow/flowtest"
	"github.com/flowrun/flowrun/kernel"
)

// frames is the least block that a transform makes.
type frames struct {
	In        flow.Input
	Out       flow.Output
	transform *Transform
}

func (b *frames) Setup(s *flow.Setup) error { return b.transform.Declare(s) }
func (b *frames) Work(env *flow.Env) error  { return b.transform.Work(env, &b.Out, &b.In) }
func (b *frames) OnDevice() kernel.Stage    { return b.transform }

// defined is the formula of a Spec with no weights. x starts with the history.
func defined(s Spec, x []complex64) (y []complex64) {
	for ; len(x) >= s.Size; x = x[s.Hop:] {
		for k := range s.Size {
			var sum complex128
			for i := range s.Size {
				angle := -2 * math.Pi * float64(i*(k-s.RotateOut)) / float64(s.Size)
				sum += complex128(x[(i+s.RotateIn+s.Size)%s.Size]) * cmplx.Rect(1, angle)
			}
			y = append(y, complex64(sum))
		}
	}
	return y
}

func TestASpecNeedsNoHistoryAndRotatesModuloItsSize(t *testing.T) {
	s, x := Spec{Size: 12, Hop: 4, RotateIn: -5, RotateOut: 15, Weights: []float32{}}, noise(80)
	flowtest.Check(t, flowtest.Case[complex64, complex64]{
		New: func() flow.Block { return &frames{transform: NewTransform(s)} },
		In:  [][]complex64{x}, Want: [][]complex64{defined(s, slices.Concat(make([]complex64, 8), x))}, Tolerance: 1e-6,
	})
}

func TestRunRotatesInPlace(t *testing.T) {
	s, x := Spec{Size: 12, Hop: 12, RotateIn: 5}, noise(36)
	want := defined(s, x)
	NewTransform(s).Run(x, flow.Cast[float32](x), 0)
	if err := flowtest.Compare(x, want, 1e-6); err != nil {
		t.Error(err)
	}
}

func TestImpossibleSpecsAndInputsAreRefused(t *testing.T) {
	for _, s := range []Spec{{}, {Size: 8, Hop: -1}, {Size: 8, Weights: make([]float32, 7)}, {Size: 8, Hop: 3, Coherent: true}} {
		func() {
			defer func() {
				if _, ok := recover().(*flow.Error); !ok {
					t.Errorf("%+v is not refused", s)
				}
			}()
			NewTransform(s)
		}()
	}
	for _, in := range []flow.Type{flow.F32, flow.CF32.Vector(3)} {
		s := flow.Setup{In: []flow.Stream{{Type: in}}, Out: make([]flow.Stream, 1)}
		if err := NewTransform(Spec{Size: 8}).Declare(&s); !errors.As(err, new(*flow.TypeError)) {
			t.Errorf("%s: got %v", in, err)
		}
	}
}
