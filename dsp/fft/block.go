package fft

import "github.com/flowrun/flowrun/flow"

// call is the part of a block's Work that [Transform.Work] spreads over cores.
type call struct {
	dst   []complex64
	src   []float32
	first uint64
	part  func(lane, from, to int)
}

// Declare gives a block the transform's shape and output: a step is one frame.
func (t *Transform) Declare(s *flow.Setup) {
	length := s.In[0].Type.Len()
	s.Out[0].Type, s.Out[0].Spacing = flow.CF32.Vector(t.Size), 0
	s.Consume, s.History, s.Cost = t.hop()/length, t.History/length, t.Cost()
	s.Frames, s.Parallel, s.Baseband = true, true, true
}

// Work is [Transform.Run] on the ports of such a block, on as many cores as it has.
func (t *Transform) Work(env *flow.Env, out *flow.Output, in *flow.Input) error {
	c := &t.call
	if c.part == nil {
		c.part = t.runPart
	}
	c.dst, c.src, c.first = flow.Cast[complex64](out.Bytes()), flow.Cast[float32](in.Bytes()), out.Index()
	env.Spread(out.Len(), c.part)
	c.dst, c.src = nil, nil
	return nil
}

func (t *Transform) runPart(_, from, to int) {
	t.Run(t.call.dst[from*t.Size:to*t.Size], t.Skip(t.call.src, from), t.call.first+uint64(from))
}
