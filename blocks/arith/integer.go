package arith

import (
	"math"
	"strings"
	"unsafe"

	"github.com/flowrun/flowrun/dsp/convert"
	"github.com/flowrun/flowrun/flow"
)

// operation is arithmetic on two integers, which saturates.
type operation int

const (
	sum operation = iota
	difference
	product
)

// code returns the operation on two values of the element type t. A sum or a
// difference has saturated if it cannot be undone.
func (op operation) code(t flow.Type, a, b string) string {
	code := [...]string{
		sum:        "$y = add_sat($a, $b); flow_clipped += sub_sat($y, $b) != $a;\n",
		difference: "$y = sub_sat($a, $b); flow_clipped += add_sat($y, $b) != $a;\n",
		product: "$y = mad_sat($a, $b, ($T)0);\n" +
			"flow_clipped += $y != ($T)((ulong)$a * (ulong)$b) || mul_hi($a, $b) != ($T)($y < 0 ? -1 : 0);\n",
	}[op]
	of := func(part string) string {
		return strings.NewReplacer("$y", "y"+part, "$a", a+part, "$b", b+part, "$T", t.Part().OpenCL()).Replace(code)
	}
	if t.IsComplex() {
		return of(".x") + of(".y")
	}
	return of("")
}

// integer makes the variants of one real integer type.
type integer interface {
	pair(op operation, t flow.Type) variant
	withConstant(op operation, k float64) (v variant, fits bool)
	clamp(low, high float64) variant
	threshold(level float64) variant
}

func integers() map[flow.Type]integer {
	return map[flow.Type]integer{
		flow.I8: whole[int8]{}, flow.U8: whole[uint8]{}, flow.I16: whole[int16]{}, flow.U16: whole[uint16]{},
		flow.I32: whole[int32]{}, flow.U32: whole[uint32]{}, flow.I64: whole[int64]{}, flow.U64: whole[uint64]{},
	}
}

// withIntegers adds op on the inputs' types where they are real integers, or
// signed complex ones on which it works part by part.
func (takes variants) withIntegers(op operation, inputs []flow.Stream) variants {
	for _, in := range inputs {
		t := in.Type.Elem()
		if i, ok := integers()[t.Part()]; ok && (!t.IsComplex() || op != product && t != flow.CU8) {
			takes[t] = i.pair(op, t)
		}
	}
	return takes
}

type whole[T convert.Integer] struct{}

func limits[T convert.Integer]() (least, most T) {
	if ^least < 0 {
		least = 1 << (8*unsafe.Sizeof(least) - 1)
	}
	return least, ^least
}

// nearest returns the T that is nearest to the whole number x.
func nearest[T convert.Integer](x float64) T {
	switch least, most := limits[T](); {
	case x >= float64(most):
		return most
	case x <= float64(least):
		return least
	}
	return T(x)
}

// saturating returns the loop of op. A constant, if not nil, takes the place of the second input.
func saturating[T convert.Integer](op operation, constant []T) loop {
	least, most := limits[T]()
	return func(dst, first, second []byte) (clipped uint64) {
		out, others, stride := flow.Cast[T](dst), flow.Cast[T](second), 1
		if constant != nil {
			others, stride = constant, 0
		}
		for i, a := range flow.Cast[T](first)[:len(out)] {
			var y T
			var wrapped, upwards bool
			switch b := others[i*stride]; op {
			case sum:
				y, upwards = a+b, b > 0
				wrapped = (y < a) != (b < 0)
			case difference:
				y, upwards = a-b, b < 0
				wrapped = (y > a) != (b < 0)
			case product:
				y, upwards = a*b, (a < 0) == (b < 0)
				wrapped = a != 0 && (y/a != b || upwards && y < 0)
			}
			if wrapped {
				clipped++
				y = least
				if upwards {
					y = most
				}
			}
			out[i] = y
		}
		return clipped
	}
}

// pair serves the element type t, whose parts are of type T.
func (whole[T]) pair(op operation, t flow.Type) variant {
	parts := float64(t.Size() / t.Part().Size())
	return variant{run: saturating[T](op, nil), cost: 2 * parts, code: op.code(t, "x0", "x1"), clips: true}
}

func (whole[T]) withConstant(op operation, value float64) (variant, bool) {
	least, _ := limits[T]()
	if op == sum && least == 0 && value < 0 {
		op, value = difference, -value
	}
	k := nearest[T](value)
	code := op.code(flow.TypeOf[T](), "x", "k")
	return variant{run: saturating(op, []T{k}), cost: 3, code: code, args: constant(k), clips: true}, float64(k) == value
}

func (whole[T]) clamp(low, high float64) variant {
	return clamped(nearest[T](math.Ceil(low)), nearest[T](math.Floor(high)))
}

func (whole[T]) threshold(level float64) variant {
	if least, _ := limits[T](); level < float64(least) {
		return variant{run: each1(func(T) T { return 1 }), cost: callCost, code: "y = 1;"}
	}
	return above(nearest[T](math.Floor(level)))
}
