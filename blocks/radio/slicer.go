package radio

import (
	_ "embed"

	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/kernel"
)

const slicerDoc = `Decides which bits each symbol stands for.

binary gives 1 where the real part is above level, and serves BPSK, FSK and OOK. qpsk gives that bit and then one for the imaginary part. pam4, also for 4-FSK, gives 00, 01, 11 and 10 for the levels −1, −1/3, 1/3 and 1 around level. Takes f32 or cf32, and gives a u8 of 0 or 1 for each bit, exactly.

    {type: slicer, modulation: qpsk}`

//go:embed slicer.cl
var slicerSource string

// outerEdge lies between the inner and outer levels of pam4.
const outerEdge float32 = 2.0 / 3

// Slicer decides which bits each symbol stands for.
type Slicer struct {
	In  flow.Input `doc:"f32 or cf32."`
	Out flow.Out[uint8]

	Modulation string  `param:"modulation" default:"binary" choices:"binary|bpsk|qpsk|pam4" doc:"The constellation; bpsk is the same as binary."`
	Level      float32 `param:"level,live" doc:"The middle of the constellation."`

	parts int
}

// Setup declares the bits in a symbol.
func (c *Slicer) Setup(s *flow.Setup) (err error) {
	c.parts, err = partsOf(s), s.RequirePlainFloats()
	if err == nil && c.Modulation == "qpsk" && c.parts == 1 {
		err = &flow.Error{Param: "modulation", Message: "qpsk needs cf32, but it is given f32", Hint: "for four real levels, use pam4"}
	}
	s.Produce = 1 + int(bit(c.Modulation == "qpsk" || c.Modulation == "pam4"))
	s.Cost = float64(s.Produce)
	return err
}

// Work decides on the host.
func (c *Slicer) Work(*flow.Env) error {
	dst, src, parts, middle := c.Out.Items(), flow.Cast[float32](c.In.Bytes()), c.parts, c.Level
	switch c.Modulation {
	case "pam4":
		for i := range c.In.Len() {
			x := src[i*parts] - middle
			dst[2*i], dst[2*i+1] = bit(x > 0), bit(-outerEdge < x)&bit(x < outerEdge)
		}
		return nil
	case "qpsk":
		parts = 1
	}
	for i := range dst {
		dst[i] = bit(src[i*parts] > middle)
	}
	return nil
}

// OnDevice returns the kernel.
func (c *Slicer) OnDevice() kernel.Stage {
	return kernel.Kernel{
		Name: "slicer", Source: slicerSource, WorkItems: 1, Args: kernel.Args{"level": c.Level, "outer": outerEdge},
		Defines: map[string]any{"QPSK": c.Modulation == "qpsk", "PAM4": c.Modulation == "pam4"},
	}
}
