package fir

import "github.com/flowrun/flowrun/flow"

// call is the part of a block's Work that [Filter.Work] spreads over cores.
type call struct {
	dst, src []float32
	part     func(lane, from, to int)
}

// Declare gives a block the filter's shape and output.
func (f *Filter) Declare(s *flow.Setup) {
	_, out := f.Types()
	s.Out[0].Type = out.Vector(f.channels())
	s.Consume, s.Produce = f.Step()
	s.History, s.Delay, s.Cost = f.History(), f.Delay(), f.Cost()
	s.Pad, s.Parallel, s.Baseband = true, true, true
}

// Work is [Filter.Run] on the ports of such a block, on as many cores as it has.
func (f *Filter) Work(env *flow.Env, out *flow.Output, in *flow.Input) error {
	if f.call.part == nil {
		f.call.part = f.runPart
	}
	f.call.dst, f.call.src = flow.Cast[float32](out.Bytes()), flow.Cast[float32](in.Bytes())
	env.Spread(in.Len()/f.consume, f.call.part)
	f.call.dst, f.call.src = nil, nil
	return nil
}

func (f *Filter) runPart(_, from, to int) {
	in, out := f.in*f.channels(), f.produce*f.out*f.channels()
	f.Run(f.call.dst[from*out:to*out], f.call.src[from*f.consume*in:(f.History()+to*f.consume)*in])
}
