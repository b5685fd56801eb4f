package fir

import (
	"errors"
	"slices"
	"testing"

	"github.com/flowrun/flowrun/flow"
)

func TestUpAndDownAreOneByDefault(t *testing.T) {
	s, y := Spec{Re: []float64{1, 10, 1}}, make([]float32, 2)
	New(s).Run(y, []float32{1, 2, 3, 4})
	if !slices.Equal(y, []float32{24, 36}) || s.History() != 2 || s.Delay() != 1 {
		t.Errorf("got %v, with a history of %d and a delay of %g", y, s.History(), s.Delay())
	}
}

func TestImpossibleSpecsAndInputsAreRefused(t *testing.T) {
	h := []float64{1, 2}
	for _, s := range []Spec{{}, {Im: h}, {Re: h, Im: h[:1]}, {Re: h, Down: -1}} {
		func() {
			defer func() {
				if _, ok := recover().(*flow.Error); !ok {
					t.Errorf("%+v is not refused", s)
				}
			}()
			New(s)
		}()
	}
	for _, in := range []flow.Type{flow.CF32.Vector(2), flow.F32} {
		s := flow.Setup{In: []flow.Stream{{Type: in}}, Out: make([]flow.Stream, 1)}
		if err := New(Spec{Re: h, Channels: 2}).Declare(&s); !errors.As(err, new(*flow.TypeError)) {
			t.Errorf("%s: got %v", in, err)
		}
	}
}
