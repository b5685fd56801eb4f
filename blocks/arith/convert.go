package arith

import (
	"fmt"

	"github.com/flowrun/flowrun/dsp/convert"
	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/kernel"
)

// Convert changes the type of a stream's elements. Integers are fractions of
// full scale, which is 1 in floats.
type Convert struct {
	unary
	To flow.Type `param:"to,required" doc:"The element type to give, such as cf32 or i16."`
}

// Setup chooses the code for the two types.
func (b *Convert) Setup(s *flow.Setup) error {
	in, to := s.In[0].Type, b.To.Elem()
	from, length := in.Elem(), in.Len()
	iq := to.IsComplex() && !from.IsComplex() && length == 2 && b.To.Len() == 1
	switch {
	case to == 0:
		return &flow.Error{Param: "to", Message: `the parameter "to" is missing`, Hint: "name an item type, such as cf32"}
	case from.IsComplex() && !to.IsComplex():
		return &flow.Error{
			Param:   "to",
			Message: fmt.Sprintf("%s is complex and %s is real, so a part would be lost", in, to),
			Hint:    "convert to cf32, and then say which part with real, imag, magnitude, power or phase",
		}
	case b.To.Len() > 1 && b.To.Len() != length:
		return &flow.Error{
			Param:   "to",
			Message: fmt.Sprintf("%s and %s differ in length", in, b.To),
			Hint:    fmt.Sprintf("convert to %s, and change the length with stream_to_vector or vector_to_stream", to),
		}
	}
	run, cost := convert.Host(to, from)
	code, out := convert.Code(to, from, "x"), to.Vector(length)
	if iq {
		run, cost = convert.Parts(to, from)
		code, out = convert.PartCode(to, from, "y", "x"), to
	}
	v := variant{code: code + convert.ClipCode(to, from, "x"), clips: convert.Clips(to, from)}
	v.run = func(dst, src, _ []byte) uint64 { return run(dst, src) }
	b.adopt(s, v)
	s.Out[0].Type, s.Cost = out, cost*float64(length)
	return nil
}

// OnDevice serves I and Q, where the runtime cannot use the formula because two
// elements become one. It converts each, and views the pairs.
func (b *Convert) OnDevice() kernel.Stage {
	return kernel.Chain{kernel.Formula{Code: b.chosen.code, Out: b.To.Part()}, kernel.View(b.To)}
}
