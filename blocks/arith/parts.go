package arith

import (
	"math"
	"math/cmplx"

	"github.com/flowrun/flowrun/dsp/convert"
	"github.com/flowrun/flowrun/dsp/simd"
	"github.com/flowrun/flowrun/flow"
)

// Power gives re² + im², or the square of a real element.
type Power struct{ unary }

// Setup chooses the code for the input's type.
func (b *Power) Setup(s *flow.Setup) error {
	const realCode, complexCode = "y = x * x;", "y = x.x * x.x + x.y * x.y;"
	return b.choose(s, variants{
		flow.F32:  {run: slices1(func(dst, src []float32) { simd.Multiply(dst, src, src) }), cost: 0.09, code: realCode},
		flow.F64:  {run: each1(func(x float64) float64 { return x * x }), cost: callCost, code: realCode},
		flow.CF32: {out: flow.F32, run: slices1(simd.Power), cost: 0.16, code: complexCode},
		flow.CF64: {out: flow.F64, run: each1(squared), cost: callCost, code: complexCode},
	})
}

func squared(x complex128) float64 { return real(x)*real(x) + imag(x)*imag(x) }

// Magnitude gives |x|.
type Magnitude struct{ unary }

// Setup chooses the code for the input's type.
func (b *Magnitude) Setup(s *flow.Setup) error {
	const realCode, complexCode = "y = fabs(x);", "y = sqrt(x.x * x.x + x.y * x.y);"
	return b.choose(s, variants{
		flow.F32:  {run: slices1(simd.Abs), cost: 0.09, code: realCode},
		flow.F64:  {run: each1(math.Abs), cost: callCost, code: realCode},
		flow.CF32: {out: flow.F32, run: slices1(simd.Magnitude), cost: 0.23, code: complexCode},
		flow.CF64: {out: flow.F64, run: each1(func(x complex128) float64 { return math.Sqrt(squared(x)) }), cost: 2 * callCost, code: complexCode},
	})
}

// Phase gives arg(x) in radians, from −π to π, with arg(0) = 0.
type Phase struct{ unary }

// Setup chooses the code for the input's type.
func (b *Phase) Setup(s *flow.Setup) error {
	const code = "y = x.x == 0 && x.y == 0 ? 0 : atan2(x.y, x.x);"
	return b.choose(s, variants{
		flow.CF32: {out: flow.F32, run: slices1(simd.Phase), cost: 0.8, code: code},
		flow.CF64: {out: flow.F64, run: each1(simd.Arg), cost: functionCost, code: code},
	})
}

// Conjugate negates the imaginary part, which mirrors the spectrum.
type Conjugate struct{ unary }

// Setup chooses the code for the input's type.
func (b *Conjugate) Setup(s *flow.Setup) error {
	const code = "y.x = x.x; y.y = -x.y;"
	return b.choose(s, variants{
		flow.CF32: {run: slices1(simd.Conjugate), cost: 0.18, code: code},
		flow.CF64: {run: each1(cmplx.Conj), cost: callCost, code: code},
	})
}

// Real gives the real part.
type Real struct{ unary }

// Setup chooses the code for the input's type.
func (b *Real) Setup(s *flow.Setup) error { return b.choose(s, onePart(0, "y = x.x;", simd.Real)) }

// Imag gives the imaginary part.
type Imag struct{ unary }

// Setup chooses the code for the input's type.
func (b *Imag) Setup(s *flow.Setup) error { return b.choose(s, onePart(1, "y = x.y;", simd.Imag)) }

// onePart leaves out cu8, whose zero level is not that of u8.
func onePart(which int, code string, single func(dst []float32, src []complex64)) variants {
	return variants{
		flow.CF32: {out: flow.F32, run: slices1(single), cost: 0.13, code: code},
		flow.CF64: {out: flow.F64, run: pick[float64](which), cost: 0.5, code: code},
		flow.CI8:  {out: flow.I8, run: pick[int8](which), cost: 0.5, code: code},
		flow.CI16: {out: flow.I16, run: pick[int16](which), cost: 0.5, code: code},
		flow.CI32: {out: flow.I32, run: pick[int32](which), cost: 0.5, code: code},
	}
}

func pick[T flow.Element](which int) loop {
	return slices1(func(dst, parts []T) {
		for i := range dst {
			dst[i] = parts[2*i+which]
		}
	})
}

// Complex joins a real and an imaginary part, and ends with the shorter input.
type Complex struct {
	Re, Im flow.Input
	Out    flow.Output
	element
}

// Setup chooses the code for the inputs' type.
func (b *Complex) Setup(s *flow.Setup) error {
	const code = "y.x = x0; y.y = x1;"
	return b.choosePair(s, variants{
		flow.F32: {out: flow.CF32, run: slices2(simd.Complex), cost: 0.18, code: code},
		flow.F64: {out: flow.CF64, run: slices2(convert.Pair[float64]), cost: 0.6, code: code},
		flow.I8:  {out: flow.CI8, run: slices2(convert.Pair[int8]), cost: 0.6, code: code},
		flow.I16: {out: flow.CI16, run: slices2(convert.Pair[int16]), cost: 0.6, code: code},
		flow.I32: {out: flow.CI32, run: slices2(convert.Pair[int32]), cost: 0.6, code: code},
	})
}

// Work joins each pair of elements.
func (b *Complex) Work(*flow.Env) error {
	b.chosen.run(b.Out.Bytes(), b.Re.Bytes(), b.Im.Bytes())
	return nil
}
