package filter

import (
	"math"

	"github.com/flowrun/flowrun/dsp/design"
	"github.com/flowrun/flowrun/dsp/fir"
	"github.com/flowrun/flowrun/flow"
)

const (
	sectionCost = 2.2 // nanoseconds for a float
	pieceFloats = 1024
	// A state below this is far past what float32 shows. Left alone it would
	// decay into denormals and stay there, where arithmetic is slow.
	negligible = 1e-200
)

// recursion is the work of every block that is a series of biquads. It computes
// in float64, since poles near the unit circle magnify rounding.
type recursion struct {
	sections []design.Biquad
	width    int // floats in an item

	states [][2]state // for each section and part of an item
	piece  []float64  // between sections
}

// state is a section's past in direct form I, which holds only inputs and
// outputs, and so stays right when the coefficients change.
type state struct{ x1, x2, y1, y2 float64 }

func (r *recursion) setup(s *flow.Setup, sections ...design.Biquad) error {
	complexItems, err := isComplex(s.In[0].Type)
	r.sections, r.width = sections, 1+bit(complexItems)
	s.Cost, s.Baseband = sectionCost*float64(r.width*len(sections)), true
	return err
}

func (r *recursion) work(in *flow.Input, out *flow.Output) error {
	if len(r.states) != len(r.sections) {
		r.states, r.piece = make([][2]state, len(r.sections)), make([]float64, pieceFloats)
	}
	defer fir.FlushDenormals().Restore()
	dst, src := flow.Cast[float32](out.Bytes()), flow.Cast[float32](in.Bytes())
	for len(src) > 0 {
		n, last := min(len(src), pieceFloats), len(r.sections)-1
		for part := range r.width {
			y, x, between := dst[part:n], src[part:n], r.piece[part:n]
			for i, q := range r.sections {
				switch s := &r.states[i][part]; {
				case last == 0:
					recur(y, x, r.width, q, s)
				case i == 0:
					recur(between, x, r.width, q, s)
				case i == last:
					recur(y, between, r.width, q, s)
				default:
					recur(between, between, r.width, q, s)
				}
			}
		}
		dst, src = dst[n:], src[n:]
	}
	return nil
}

// recur runs a section over one part of each item.
func recur[Y, X float32 | float64](dst []Y, src []X, width int, q design.Biquad, s *state) {
	x1, x2, y1, y2 := s.x1, s.x2, s.y1, s.y2
	dst = dst[:len(src)]
	for i := 0; i < len(src); i += width {
		x := float64(src[i])
		y := q.B0*x + q.B1*x1 + q.B2*x2 - q.A2*y2 - q.A1*y1 // the newest last: it is what the next item waits for
		dst[i] = Y(y)
		x1, x2, y1, y2 = x, x1, y, y1
		if math.IsNaN(y - y) { // it would stay for good
			x1, x2, y1, y2 = 0, 0, 0, 0
		}
	}
	if math.Abs(y1)+math.Abs(y2) < negligible {
		y1, y2 = 0, 0
	}
	*s = state{x1, x2, y1, y2}
}
