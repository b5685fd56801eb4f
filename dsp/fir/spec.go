package fir

import (
	"math"

	"github.com/flowrun/flowrun/flow"
)

// Spec is the filter y[k] = Σ h[j]·u[k·Down − j], where u is the input with
// Up − 1 zeros after each item.
type Spec struct {
	Re, Im   []float64 // the parts of h; Im is nil where it is real
	Up, Down int       // each is 1 by default
	Complex  bool      // whether the input is
	// Channels, if above 1, is how many streams are interleaved, as in frames.
	Channels int
}

// step returns the fewest inputs and outputs after which the pattern repeats.
func (s Spec) step() (consume, produce int) {
	a, b := s.Up, s.Down
	for b != 0 {
		a, b = b, a%b
	}
	return s.Down / a, s.Up / a
}

// History returns how many items before a step it reads.
func (s Spec) History() int { return (len(s.Re) - 1) / max(1, s.Up) }

// Delay returns how many input items later a signal comes out. It is the
// centre of the taps' energy, to the nearest half tap: the middle of symmetric
// taps, and of any others their group delay, averaged by gain.
func (s Spec) Delay() float64 {
	var moment, energy float64
	for _, part := range [][]float64{s.Re, s.Im} {
		for j, h := range part {
			moment, energy = moment+float64(j)*h*h, energy+h*h
		}
	}
	if energy == 0 {
		return 0
	}
	return math.Round(2*moment/energy) / 2 / float64(max(1, s.Up))
}

// phase returns what gives output p of a step, for one part of the taps: the
// product of taps with the window's items from first on, oldest first. Where
// there are fewer taps than Up, a phase may have none.
func (s Spec) phase(part []float64, p int) (taps []float32, first int) {
	at := int64(p) * int64(s.Down)
	newest, phase := s.History()+int(at/int64(s.Up)), int(at%int64(s.Up))
	taps = make([]float32, (len(part)-phase+s.Up-1)/s.Up)
	for j := range taps {
		taps[len(taps)-1-j] = float32(part[phase+j*s.Up])
	}
	return taps, newest + 1 - len(taps)
}

// types returns the element types of the input and the output.
func (s Spec) types() (in, out flow.Type) {
	switch {
	case s.Complex:
		return flow.CF32, flow.CF32
	case s.Im != nil:
		return flow.F32, flow.CF32
	}
	return flow.F32, flow.F32
}

// widths returns the floats in an input and in an output element.
func (s Spec) widths() (in, out int) {
	from, to := s.types()
	return from.Size() / flow.F32.Size(), to.Size() / flow.F32.Size()
}
