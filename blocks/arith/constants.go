package arith

import (
	"fmt"

	"github.com/flowrun/flowrun/dsp/simd"
	"github.com/flowrun/flowrun/flow"
)

// MultiplyConst multiplies each element by a constant.
type MultiplyConst struct {
	unary
	Value complex128 `param:"value,required,live" doc:"The factor: a number, or [re, im] for a complex stream."`

	stated bool `given:"value"` //nolint:unused // package params sets it
}

// Setup chooses the code for the input's type.
func (b *MultiplyConst) Setup(s *flow.Setup) error {
	const realCode, complexCode = "y = x * k;", "y = cmul(x, k);"
	z, re := b.Value, real(b.Value)
	single := variant{run: with(simd.Scale, float32(re)), cost: 0.09, code: realCode, args: constant(float32(re))}
	double := variant{run: with(scale, re), cost: 0.4, code: realCode, args: constant(re)}
	takes := variants{flow.F32: single, flow.F64: double}
	single.cost, double.cost = 2*single.cost, 2*double.cost
	// A real factor scales the parts alone, so an infinity in one spares the other.
	if imag(z) != 0 {
		single = variant{run: with(simd.ScaleComplex, complex64(z)), cost: 0.18, code: complexCode, args: constant(complex64(z))}
		double = variant{run: each1(func(x complex128) complex128 { return x * z }), cost: callCost, code: complexCode, args: constant(z)}
	}
	takes[flow.CF32], takes[flow.CF64] = single, double
	return b.chooseConstant(s, takes, product, z)
}

func scale(dst, src []float64, k float64) {
	for i, x := range src {
		dst[i] = x * k
	}
}

// AddConst adds a constant to each element.
type AddConst struct {
	unary
	Value complex128 `param:"value,required,live" doc:"What is added: a number, or [re, im] for a complex stream."`
}

// Setup chooses the code for the input's type.
func (b *AddConst) Setup(s *flow.Setup) error {
	const code = "y = x + k;"
	z, re := b.Value, real(b.Value)
	return b.chooseConstant(s, variants{
		flow.F32:  {run: with(simd.Offset, float32(re)), cost: 0.09, code: code, args: constant(float32(re))},
		flow.CF32: {run: with(simd.OffsetComplex, complex64(z)), cost: 0.18, code: code, args: constant(complex64(z))},
		flow.F64:  {run: each1(func(x float64) float64 { return x + re }), cost: callCost, code: code, args: constant(re)},
		flow.CF64: {run: each1(func(x complex128) complex128 { return x + z }), cost: callCost, code: code, args: constant(z)},
	}, sum, z)
}

// chooseConstant is choose with the real integer types added, and a check
// that the input's type can hold the value.
func (e *element) chooseConstant(s *flow.Setup, takes variants, op operation, value complex128) error {
	in := s.In[0].Type
	if imag(value) != 0 && !in.IsComplex() {
		return &flow.Error{
			Param:   "value",
			Message: fmt.Sprintf("the value [%g, %g] is complex, but the input is %s", real(value), imag(value), in),
			Hint:    "put a block {type: convert, to: cf32} before it",
		}
	}
	for t, i := range integers() {
		var fits bool
		if takes[t], fits = i.withConstant(op, real(value)); !fits && t == in.Elem() {
			return &flow.Error{
				Param:   "value",
				Message: fmt.Sprintf("the value %g is not one that the input's type, %s, can hold", real(value), t),
				Hint:    "put a block {type: convert, to: f32} before it",
			}
		}
	}
	return e.choose(s, takes)
}
