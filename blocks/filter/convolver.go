package filter

import (
	"fmt"

	"github.com/flowrun/flowrun/dsp/fir"
	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/internal/folding"
)

// convolver is the host and device work of every block that is an FIR filter.
type convolver struct {
	spec    fir.Spec
	filter  *fir.Filter
	scratch []fir.Scratch // for each lane

	dst, src []float32 // lent for the one call
	part     func(lane, from, to int)
}

// isComplex tells cf32 from f32, and refuses any other type.
func isComplex(t flow.Type) (bool, error) {
	if t == flow.F32 || t == flow.CF32 {
		return t == flow.CF32, nil
	}
	want := flow.F32
	if t.IsComplex() {
		want = flow.CF32
	}
	hint := fmt.Sprintf("put a block {type: convert, to: %s} before it", want)
	if t.Len() > 1 {
		hint = "it filters plain items, not vectors"
	}
	return false, &flow.Error{Message: fmt.Sprintf("it takes f32 or cf32, but is given %s", t), Hint: hint}
}

func itemType(width int) flow.Type {
	if width == 2 {
		return flow.CF32
	}
	return flow.F32
}

// setup declares the filter's shape and output. It fills in spec.Complex.
func (c *convolver) setup(s *flow.Setup, spec fir.Spec) (err error) {
	if spec.Complex, err = isComplex(s.In[0].Type); err != nil {
		return err
	}
	c.spec, c.filter, c.part = spec, fir.New(spec), c.run
	_, out := spec.Widths()
	s.Out[0].Type = itemType(out)
	s.Consume, s.Produce = spec.Step()
	s.History, s.Pad, s.Cost, s.Parallel = spec.History(), true, c.filter.Cost(), true
	s.Delay, s.Baseband = spec.Delay(), true
	folding.Offer(s, folding.Both)
	return nil
}

func (c *convolver) work(env *flow.Env, in *flow.Input, out *flow.Output) error {
	for len(c.scratch) < env.Lanes {
		c.scratch = append(c.scratch, fir.Scratch{})
	}
	consume, _ := c.spec.Step()
	c.dst, c.src = flow.Cast[float32](out.Bytes()), flow.Cast[float32](in.Bytes())
	env.Spread(in.Len()/consume, c.part)
	c.dst, c.src = nil, nil
	return nil
}

func (c *convolver) run(lane, from, to int) {
	consume, produce := c.spec.Step()
	in, out := c.spec.Widths()
	c.filter.Run(c.dst[from*produce*out:to*produce*out], c.src[from*consume*in:(c.spec.History()+to*consume)*in], &c.scratch[lane])
}
