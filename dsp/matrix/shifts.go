package matrix

import (
	"fmt"

	"github.com/flowrun/flowrun/dsp/internal/reuse"
	"github.com/flowrun/flowrun/dsp/signal"
	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/kernel"
)

// Shifts mixes each frame with each of some oscillators, whose phases run on from frame to frame.
type Shifts struct {
	length      int
	input       widening
	steps       []uint64
	oscillators []signal.Oscillator
	scratch     reuse.List[[]byte]
}

// NewShifts takes the oscillators' steps, from [signal.PhaseStep]. It computes in single precision.
func NewShifts(frame flow.Type, steps []uint64) *Shifts {
	s := &Shifts{length: frame.Len(), input: newWidening(flow.CF32, frame), steps: steps}
	s.oscillators = make([]signal.Oscillator, len(steps))
	for i, step := range steps {
		s.oscillators[i].Tune(step, 0)
	}
	return s
}

// Cost estimates the nanoseconds of an input frame on one core.
func (s *Shifts) Cost() float64 { return float64(len(s.steps)) * (40 + 0.4*float64(s.length)) }

// Run mixes whole frames, of which the first has this index in the stream.
func (s *Shifts) Run(dst, src []byte, frame uint64) {
	room := s.scratch.Get()
	defer s.scratch.Put(room)
	size := s.length * s.input.from.Size()
	for out := flow.Cast[complex64](dst); len(out) > 0; src, frame = src[size:], frame+1 {
		x := flow.Cast[complex64](s.input.of(src[:size], room))
		for i := range s.oscillators {
			s.oscillators[i].Mix(out[:s.length], x, frame*uint64(s.length))
			out = out[s.length:]
		}
	}
}

// Kernels returns one kernel.
func (s *Shifts) Kernels(within kernel.Limits) []kernel.Kernel {
	g := gather{element: flow.CF32, consume: s.length, produce: s.length * len(s.steps), length: s.length, rereads: len(s.steps) > 1}
	g.args = kernel.Args{"steps": s.steps}
	g.code = fmt.Sprintf("const uint row = frame %% %[1]du, n = frame / %[1]du * %[2]du + k;\n", len(s.steps), s.length) +
		signal.PhasorCode(fmt.Sprintf("steps[row] * (FLOW_FIRST * %d + n) >> 32", s.length)) + "return cmul(FLOW_LOAD(n), phasor);"
	return s.input.before(within, g.alone(within))
}
