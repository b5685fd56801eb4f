// Package pulse is a radar's pulse compression, as a block in a module of its own.
package pulse

import (
	"slices"

	"github.com/flowrun/flowrun/dsp/fft"
	"github.com/flowrun/flowrun/dsp/simd"
	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/kernel"
)

// Compress correlates each Size items with a pulse, circularly, and gives the
// power at each delay: |ifft(fft(x)·conj(fft(pulse)))|².
type Compress struct {
	In  flow.In[complex64]
	Out flow.Out[float32]

	Pulse []complex64 `param:"pulse,required,live" doc:"The pulse that was sent."`
	Size  int         `param:"size" default:"1024" min:"1" doc:"Items from one pulse to the next."`

	forward, inverse *fft.Transform
	matched, frame   []complex64
}

// Setup makes the matched filter, and declares a step of one pulse.
func (c *Compress) Setup(s *flow.Setup) error {
	if len(c.Pulse) > c.Size {
		return &flow.Error{Param: "pulse", Message: "the pulse is longer than size", Hint: "raise size"}
	}
	c.forward = fft.NewTransform(fft.Spec{Size: c.Size})
	c.inverse = fft.NewTransform(fft.Spec{Size: c.Size, Inverse: true})
	c.matched, c.frame = make([]complex64, c.Size), make([]complex64, c.Size)
	copy(c.frame, c.Pulse)
	c.forward.Run(c.matched, flow.Cast[float32](c.frame), 0)
	simd.Conjugate(c.matched, c.matched)
	simd.ScaleComplex(c.matched, c.matched, complex(1/float32(c.Size), 0))
	s.Consume, s.Produce, s.Cost = c.Size, c.Size, 2*c.forward.Cost()
	return nil
}

// Work runs on the host.
func (c *Compress) Work(*flow.Env) error {
	out := c.Out.Items()
	for x := range slices.Chunk(c.In.Items(), c.Size) {
		c.forward.Run(c.frame, flow.Cast[float32](x), 0)
		simd.MultiplyComplex(c.frame, c.frame, c.matched)
		c.inverse.Run(c.frame, flow.Cast[float32](c.frame), 0)
		simd.Power(out[:c.Size], c.frame)
		out = out[c.Size:]
	}
	return nil
}

// OnDevice gives the same four steps for a device. They become two kernels,
// which also do the work of the element-wise blocks before and after this one.
func (c *Compress) OnDevice() kernel.Stage {
	return kernel.Chain{
		c.forward,
		kernel.Formula{
			Code: "y = cmul(x, matched[n % size]);",
			Args: kernel.Args{"matched": c.matched, "size": uint32(c.Size)},
		},
		c.inverse,
		kernel.Formula{Code: "y = x.x * x.x + x.y * x.y;"},
	}
}
