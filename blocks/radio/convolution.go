package radio

import (
	"github.com/flowrun/flowrun/blocks/filter"
	"github.com/flowrun/flowrun/dsp/fir"
	"github.com/flowrun/flowrun/flow"
)

// convolution is an FIR filter with complex taps inside another block.
type convolution struct {
	host    *fir.Filter
	device  *filter.FIR // lends its kernels
	scratch fir.Scratch
}

// setup declares the filter's shape, which the block may then add to.
func (c *convolution) setup(s *flow.Setup, re, im []float64) error {
	taps := make([]complex128, len(re))
	for i := range taps {
		taps[i] = complex(re[i], im[i])
	}
	c.device = &filter.FIR{Taps: filter.Taps{Complex: taps}, Decimate: 1, Interpolate: 1}
	if err := c.device.Setup(s); err != nil {
		return err
	}
	c.host = fir.New(fir.Spec{Re: re, Im: im, Up: 1, Down: 1, Complex: s.In[0].Type.IsComplex()})
	s.Parallel = false
	return nil
}

// run is given the history and then an item for each of dst.
func (c *convolution) run(dst []complex64, src []float32) {
	c.host.Run(flow.Cast[float32](dst), src, &c.scratch)
}
