package pothos

import (
	"errors"
	"fmt"
	"math"
	"math/cmplx"
	"slices"
	"strings"
)

func truth(v value) bool { return v.data == true || v.data != false && v.data != complex128(0) }

func element(of, index value) (value, error) {
	items, _ := of.freeze().data.([]value)
	i, ok := index.freeze().real()
	if !ok || i != math.Trunc(i) || i < 0 || i >= float64(len(items)) {
		return value{}, errors.New("there is no such element")
	}
	return items[int(i)], nil
}

func operate(a value, op string, b value) (value, error) {
	decided := func(data any) (value, error) { return derive(data, "", 0, a, b), nil }
	_, aNumber := a.data.(complex128)
	_, bNumber := b.data.(complex128)
	x, aReal := a.real()
	y, bReal := b.real()
	switch binding := bindings[op]; {
	case binding == bindOr:
		return decided(truth(a) || truth(b))
	case binding == bindAnd:
		return decided(truth(a) && truth(b))
	case binding == bindEqual:
		return decided((a.String() == b.String()) == (op == "=="))
	case binding >= bindSum && aNumber && bNumber:
		return arithmetic(a, op, b), nil
	case !aReal || !bReal:
		return value{}, fmt.Errorf("%s needs numbers", op)
	case binding == bindOrder:
		return decided(x < y && op[0] == '<' || x > y && op[0] == '>' || x == y && len(op) == 2)
	case op == "<<":
		return times(a, arithmetic(number(2), "^", b)), nil
	case op == ">>":
		return decided(complex(math.Floor(x/math.Exp2(y)), 0))
	case op == "&":
		return decided(complex(float64(int64(x)&int64(y)), 0))
	}
	return decided(complex(float64(int64(x)|int64(y)), 0))
}

// function takes one number. ours is its name in a topology's expressions.
type function struct {
	ours    string
	real    func(float64) float64
	complex func(complex128) complex128
}

func realPart(f func(complex128) float64) func(complex128) complex128 {
	return func(z complex128) complex128 { return complex(f(z), 0) }
}

var functions = map[string]function{
	"sin": {"sin", math.Sin, cmplx.Sin}, "cos": {"cos", math.Cos, cmplx.Cos}, "tan": {"tan", math.Tan, cmplx.Tan},
	"asin": {"", math.Asin, cmplx.Asin}, "acos": {"", math.Acos, cmplx.Acos}, "atan": {"", math.Atan, cmplx.Atan},
	"sinh": {"", math.Sinh, cmplx.Sinh}, "cosh": {"", math.Cosh, cmplx.Cosh}, "tanh": {"", math.Tanh, cmplx.Tanh},
	"sqrt": {"sqrt", math.Sqrt, cmplx.Sqrt}, "cbrt": {"", math.Cbrt, nil}, "exp": {"exp", math.Exp, cmplx.Exp},
	"ln": {"log", math.Log, cmplx.Log}, "log": {"log", math.Log, cmplx.Log},
	"log2": {"log2", math.Log2, nil}, "log10": {"log10", math.Log10, cmplx.Log10},
	"floor": {"floor", math.Floor, nil}, "ceil": {"ceil", math.Ceil, nil}, "round": {"round", math.Round, nil},
	"abs": {"abs", math.Abs, realPart(cmplx.Abs)}, "arg": {"", nil, realPart(cmplx.Phase)}, "conj": {"", nil, cmplx.Conj},
	"real": {"", nil, realPart(func(z complex128) float64 { return real(z) })},
	"imag": {"", nil, realPart(func(z complex128) float64 { return imag(z) })},
}

func apply(name string, args []value) (value, error) {
	var words []string
	var reals []float64
	for _, a := range args {
		if _, ok := a.data.(complex128); !ok {
			return value{}, fmt.Errorf("%s needs numbers", name)
		}
		if x, ok := a.real(); ok {
			reals = append(reals, x)
		}
		words = append(words, a.operand(0))
	}
	result := func(ours string, z complex128) (value, error) {
		if ours != "" {
			ours += "(" + strings.Join(words, ", ") + ")"
		}
		return derive(z, ours, bindWord, args...), nil
	}
	f, allReal := functions[name], len(reals) == len(args) && len(args) > 0
	switch {
	case len(args) == 1 && allReal && f.real != nil && !math.IsNaN(f.real(reals[0])):
		return result(f.ours, complex(f.real(reals[0]), 0))
	case len(args) == 1 && f.complex != nil:
		z, _ := args[0].data.(complex128)
		return result("", f.complex(z))
	case len(args) == 2 && name == "pow":
		return arithmetic(args[0], "^", args[1]), nil
	case len(args) == 2 && allReal && name == "fmod":
		return arithmetic(args[0], "%", args[1]), nil
	case len(args) == 2 && allReal && name == "atan2":
		return result(name, complex(math.Atan2(reals[0], reals[1]), 0))
	case len(args) == 2 && allReal && name == "hypot":
		return result("", complex(math.Hypot(reals[0], reals[1]), 0))
	case allReal && name == "min":
		return result(name, complex(slices.Min(reals), 0))
	case allReal && name == "max":
		return result(name, complex(slices.Max(reals), 0))
	}
	return value{}, fmt.Errorf("there is no function %q of these arguments", name)
}
