package arith

import (
	"fmt"
	"math"

	"github.com/flowrun/flowrun/dsp/convert"
	"github.com/flowrun/flowrun/dsp/simd"
	"github.com/flowrun/flowrun/flow"
)

// Clamp limits each element, or each part of a complex one, to a range.
type Clamp struct {
	unary
	Min float64 `param:"min,live" default:"-1" doc:"The lowest value that passes."`
	Max float64 `param:"max,live" default:"1" doc:"The highest value that passes."`

	stated bool `given:"min,max"` //nolint:unused // package params sets it
}

// Setup chooses the code for the input's type.
func (b *Clamp) Setup(s *flow.Setup) error {
	in := s.In[0].Type
	if !(b.Min <= b.Max) || !in.IsFloat() && math.Ceil(b.Min) > b.Max {
		return &flow.Error{
			Param:   "min",
			Message: fmt.Sprintf("no %s lies between min, %g, and max, %g", in.Part(), b.Min, b.Max),
			Hint:    "lower min or raise max",
		}
	}
	low, high := float32(b.Min), float32(b.Max)
	single, double := clamped(low, high), clamped(b.Min, b.Max)
	single.run, single.cost = slices1(func(dst, src []float32) { simd.Clamp(dst, src, low, high) }), 0.09
	takes := variants{flow.F32: single, flow.F64: double}
	for t, v := range (variants{flow.CF32: single, flow.CF64: double}) {
		v.cost, v.code = 2*v.cost, clampCode(".x")+clampCode(".y")
		takes[t] = v
	}
	for t, i := range integers() {
		takes[t] = i.clamp(b.Min, b.Max)
	}
	return b.choose(s, takes)
}

// clampCode lets NaN through, which OpenCL's clamp does not.
func clampCode(part string) string {
	return fmt.Sprintf("y%[1]s = x%[1]s < low ? low : x%[1]s > high ? high : x%[1]s;", part)
}

func clamped[T convert.Integer | convert.Float](low, high T) variant {
	return variant{
		run: each1(func(x T) T { return min(max(x, low), high) }), cost: callCost,
		code: clampCode(""), args: map[string]any{"low": low, "high": high},
	}
}

// Threshold gives 1 where an element is above a level and 0 elsewhere, in the
// input's type.
type Threshold struct {
	unary
	Level float64 `param:"level,live" default:"0" doc:"The highest value that gives 0."`
}

// Setup chooses the code for the input's type.
func (b *Threshold) Setup(s *flow.Setup) error {
	takes := variants{flow.F32: with(simd.Threshold, float32(b.Level), aboveCode, 0.09), flow.F64: above(b.Level)}
	for t, i := range integers() {
		takes[t] = i.threshold(b.Level)
	}
	return b.choose(s, takes)
}

const aboveCode = "y = x > k ? 1 : 0;"

func above[T convert.Integer | convert.Float](level T) variant {
	return variant{cost: callCost, code: aboveCode, args: constant(level), run: each1(func(x T) T {
		if x > level {
			return 1
		}
		return 0
	})}
}

// DB gives a level in decibels: 10·log10|x| of a real power, and 20·log10|x|
// of a complex value or a real amplitude.
type DB struct {
	unary
	Amplitude bool `param:"amplitude" default:"false" doc:"Takes a real input as an amplitude rather than a power."`
}

// Setup chooses the code for the input's type.
func (b *DB) Setup(s *flow.Setup) error {
	const realCode, complexCode = "y = k * log(fabs(x));", "y = k * log(x.x * x.x + x.y * x.y);"
	k := 10 / math.Ln10
	if b.Amplitude && !s.In[0].Type.IsComplex() {
		k *= 2
	}
	return b.choose(s, variants{
		flow.F32: with(simd.Log, float32(k), realCode, 0.6),
		flow.F64: {
			run:  each1(func(x float64) float64 { return k * math.Log(math.Abs(x)) }),
			cost: functionCost, code: realCode, args: constant(k),
		},
		flow.CF32: {
			run: slices1(func(dst []float32, src []complex64) {
				simd.Power(dst, src)
				simd.Log(dst, dst, float32(k))
			}),
			out: flow.F32, cost: 0.8, code: complexCode, args: constant(float32(k)),
		},
		flow.CF64: {
			run: each1(func(x complex128) float64 { return k * math.Log(squared(x)) }),
			out: flow.F64, cost: functionCost, code: complexCode, args: constant(k),
		},
	})
}
