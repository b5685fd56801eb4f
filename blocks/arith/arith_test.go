package arith_test

import (
	"fmt"
	"math"
	"math/big"
	"math/cmplx"
	"strings"
	"testing"

	"github.com/flowrun/flowrun/blocks/arith"
	"github.com/flowrun/flowrun/dsp/convert"
	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/flow/flowtest"
	"github.com/flowrun/flowrun/scheduler"
)

type values = map[string]any

func block(t testing.TB, name string, params values) func() flow.Block {
	var r flow.Registry
	arith.Register(&r)
	return func() flow.Block {
		b, err := r.New(name, params)
		if err != nil {
			t.Fatal(err)
		}
		return b
	}
}

// check runs a case everywhere, or on the host alone: each formula costs a
// compilation, so the devices get a sample.
func check[I, O flow.Element](t *testing.T, device bool, c flowtest.Case[I, O]) {
	t.Helper()
	if device {
		flowtest.Check(t, c)
	} else if err := flowtest.Compare(flowtest.Run(t, c, scheduler.Options{Device: "cpu"}, 1)[0].Items, c.Want[0], c.Tolerance); err != nil {
		t.Error(err)
	}
}

func widen(x any) complex128 {
	switch x := x.(type) {
	case float32:
		return complex(float64(x), 0)
	case float64:
		return complex(x, 0)
	case complex64:
		return complex128(x)
	}
	return x.(complex128)
}

func narrow[T flow.Element](z complex128) T {
	return map[flow.Type]any{flow.F32: float32(real(z)), flow.F64: real(z), flow.CF32: complex64(z), flow.CF64: z}[flow.TypeOf[T]()].(T)
}

// floatCase is a block and its formula in complex128.
type floatCase struct {
	name    string
	params  values
	inputs  int
	takes   string // r for reals, c for complex values
	gives   string // r, c, or empty for the input's kind
	formula func(a, b complex128) complex128
}

func re(x float64) complex128 { return complex(x, 0) }

func floats[I, O flow.Element](t *testing.T, f floatCase, device bool, tolerance float64) {
	t.Run(flow.TypeOf[I]().String(), func(t *testing.T) {
		const n = 3 * 203
		a, b := flowtest.Noise[I](n, 1), flowtest.Noise[I](n+30, 2) // the output ends with the shorter
		want := make([]O, n)
		for i := range want {
			want[i] = narrow[O](f.formula(widen(a[i]), widen(b[i])))
		}
		c := flowtest.Case[I, O]{New: block(t, f.name, f.params), In: [][]I{a, b}[:f.inputs], Want: [][]O{want}, Tolerance: tolerance}
		check(t, device, c)
		c.Frame = 3
		check(t, false, c)
	})
}

func TestFloats(t *testing.T) {
	limit := func(x float64) float64 { return math.Min(math.Max(x, -0.25), 0.5) }
	for _, f := range []floatCase{
		{"add", nil, 2, "rc", "", func(a, b complex128) complex128 { return a + b }},
		{"subtract", nil, 2, "rc", "", func(a, b complex128) complex128 { return a - b }},
		{"multiply", nil, 2, "rc", "", func(a, b complex128) complex128 { return a * b }},
		{"divide", nil, 2, "rc", "", func(a, b complex128) complex128 { return a / b }},
		{"complex", nil, 2, "r", "c", func(a, b complex128) complex128 { return a + 1i*b }},
		{"multiply_const", values{"value": "0.3"}, 1, "rc", "", func(a, _ complex128) complex128 { return 0.3 * a }},
		{"multiply_const", values{"value": []any{"0.3", "-2"}}, 1, "c", "", func(a, _ complex128) complex128 { return (0.3 - 2i) * a }},
		{"add_const", values{"value": 0.3}, 1, "r", "", func(a, _ complex128) complex128 { return a + 0.3 }},
		{"add_const", values{"value": 0.3 - 2i}, 1, "c", "", func(a, _ complex128) complex128 { return a + 0.3 - 2i }},
		{"power", nil, 1, "rc", "r", func(a, _ complex128) complex128 { return a * cmplx.Conj(a) }},
		{"magnitude", nil, 1, "rc", "r", func(a, _ complex128) complex128 { return re(cmplx.Abs(a)) }},
		{"phase", nil, 1, "c", "r", func(a, _ complex128) complex128 { return re(cmplx.Phase(a)) }},
		{"conjugate", nil, 1, "c", "", func(a, _ complex128) complex128 { return cmplx.Conj(a) }},
		{"real", nil, 1, "c", "r", func(a, _ complex128) complex128 { return re(real(a)) }},
		{"imag", nil, 1, "c", "r", func(a, _ complex128) complex128 { return re(imag(a)) }},
		{"db", nil, 1, "r", "r", func(a, _ complex128) complex128 { return re(10 * math.Log10(cmplx.Abs(a))) }},
		{"db", values{"amplitude": true}, 1, "rc", "r", func(a, _ complex128) complex128 { return re(20 * math.Log10(cmplx.Abs(a))) }},
		{"clamp", values{"min": -0.25, "max": 0.5}, 1, "rc", "", func(a, _ complex128) complex128 { return complex(limit(real(a)), limit(imag(a))) }},
		{"threshold", values{"level": 0.25}, 1, "r", "", func(a, _ complex128) complex128 { return re(math.Ceil((real(a) - 0.25) / 2)) }},
	} {
		t.Run(f.name, func(t *testing.T) {
			const single, double = 1e-6, 1e-14
			switch {
			case f.gives == "c":
				floats[float32, complex64](t, f, true, single)
				floats[float64, complex128](t, f, false, double)
			case strings.Contains(f.takes, "r"):
				floats[float32, float32](t, f, f.takes == "r", single)
				floats[float64, float64](t, f, false, double)
			}
			switch {
			case f.takes == "r":
			case f.gives == "r":
				floats[complex64, float32](t, f, true, single)
				floats[complex128, float64](t, f, f.name == "phase", double)
			default:
				floats[complex64, complex64](t, f, true, single)
				floats[complex128, complex128](t, f, f.name == "divide", double)
			}
		})
	}
}

func TestPhaseOfZeroIsZero(t *testing.T) {
	minus := float32(math.Copysign(0, -1))
	flowtest.Check(t, flowtest.Case[complex64, float32]{
		New:  block(t, "phase", nil),
		In:   [][]complex64{{0, complex(minus, 0), complex(minus, minus), complex(0, minus)}},
		Want: [][]float32{{0, 0, 0, 0}},
	})
}

func saturate[T convert.Integer](x *big.Int) T {
	bits := uint(8 * flow.TypeOf[T]().Size())
	low, high := new(big.Int), new(big.Int).Lsh(big.NewInt(1), bits)
	if ^T(0) < 0 {
		low.Neg(high.Rsh(high, 1))
	}
	if high.Sub(high, big.NewInt(1)); x.Cmp(high) > 0 {
		x = high
	} else if x.Cmp(low) < 0 {
		x = low
	}
	if x.Sign() < 0 {
		return T(x.Int64())
	}
	return T(x.Uint64())
}

func integers[T convert.Integer](t *testing.T, onDevice string) {
	top := T(1) << (8*flow.TypeOf[T]().Size() - 1)
	edges := append([]T{0, 1, 2, 3, 11, 100, ^T(0), ^T(1), top, top + 1, top - 1, top / 2}, flowtest.Noise[T](4, 1)...)
	var a, b []T
	for _, x := range edges {
		for _, y := range edges {
			a, b = append(a, x), append(b, y)
		}
	}
	exact := func(x T) *big.Int { n, _ := new(big.Int).SetString(fmt.Sprint(x), 10); return n }
	for _, f := range []struct {
		name    string
		params  values
		inputs  int
		formula func(a, b *big.Int) *big.Int
	}{
		{"add", nil, 2, new(big.Int).Add},
		{"subtract", nil, 2, new(big.Int).Sub},
		{"multiply", nil, 2, new(big.Int).Mul},
		{"add_const", values{"value": -3}, 1, func(a, _ *big.Int) *big.Int { return a.Sub(a, big.NewInt(3)) }},
		{"multiply_const", values{"value": 3}, 1, func(a, _ *big.Int) *big.Int { return a.Mul(a, big.NewInt(3)) }},
		{"clamp", values{"min": 1.5, "max": 1e30}, 1, func(a, _ *big.Int) *big.Int {
			if a.Cmp(big.NewInt(2)) < 0 {
				return big.NewInt(2)
			}
			return a
		}},
		{"threshold", values{"level": -0.5}, 1, func(a, _ *big.Int) *big.Int { return big.NewInt(int64(min(a.Sign()+1, 1))) }},
	} {
		t.Run(f.name+"/"+flow.TypeOf[T]().String(), func(t *testing.T) {
			want := make([]T, len(a))
			for i := range want {
				want[i] = saturate[T](f.formula(exact(a[i]), exact(b[i])))
			}
			check(t, f.name == onDevice, flowtest.Case[T, T]{New: block(t, f.name, f.params), In: [][]T{a, b}[:f.inputs], Want: [][]T{want}})
		})
	}
}

func TestIntegersSaturate(t *testing.T) {
	integers[int8](t, "clamp")
	integers[uint8](t, "add_const")
	integers[int16](t, "multiply_const")
	integers[uint16](t, "")
	integers[int32](t, "multiply")
	integers[uint32](t, "")
	integers[int64](t, "")
	integers[uint64](t, "")
}

func TestComplexIntegers(t *testing.T) {
	a, b := [][2]int16{{1, -2}, {32767, -32768}}, [][2]int16{{10, 20}, {1, -1}}
	check(t, true, flowtest.Case[[2]int16, [2]int16]{New: block(t, "add", nil), In: [][][2]int16{a, b}, Want: [][][2]int16{{{11, 18}, {32767, -32768}}}})
	check(t, false, flowtest.Case[[2]int16, int16]{New: block(t, "imag", nil), In: [][][2]int16{a}, Want: [][]int16{{-2, -32768}}})
	check(t, false, flowtest.Case[int16, [2]int16]{New: block(t, "complex", nil), In: [][]int16{{1, 32767}, {-2, -32768}}, Want: [][][2]int16{a}})
}

func TestRefusals(t *testing.T) {
	cu8, cf32, f32, i16 := func() flow.Block { return &flowtest.Source[[2]uint8]{} }, func() flow.Block { return &flowtest.Source[complex64]{} },
		func() flow.Block { return &flowtest.Source[float32]{} }, func() flow.Block { return &flowtest.Source[int16]{} }
	for _, c := range []struct {
		name   string
		params values
		a, b   func() flow.Block
		want   string
	}{
		{"power", nil, cu8, nil, `"it" takes cf32, but "a" gives cu8` + "\n  put a block {type: convert, to: cf32} between them"},
		{"power", nil, i16, nil, "{type: convert, to: f32}"},
		{"phase", nil, f32, nil, "{type: convert, to: cf32}"},
		{"threshold", nil, cf32, nil, "magnitude"},
		{"multiply", nil, f32, cf32, `"it.a" takes cf32, but "a" gives f32`},
		{"add", nil, f32, i16, `"it.b" takes f32, but "b" gives i16`},
		{"convert", values{"to": "f32"}, cf32, nil, "real, imag, magnitude"},
		{"convert", values{"to": "i16[4]"}, f32, nil, "stream_to_vector"},
		{"multiply_const", values{"value": 1i}, f32, nil, "is complex, but the input is f32"},
		{"multiply_const", values{"value": 0.5}, i16, nil, "{type: convert, to: f32}"},
		{"add_const", values{"value": 40000}, i16, nil, "can hold"},
		{"clamp", values{"min": 2}, f32, nil, "lower min or raise max"},
	} {
		var g flow.Graph
		g.Add("a", c.a())
		g.Add("it", block(t, c.name, c.params)())
		g.Add("out", &flowtest.Sink[float32]{})
		if c.b == nil {
			g.Chain("a", "it", "out")
		} else {
			g.Add("b", c.b())
			g.Chain("a", "it.a", "out")
			g.Chain("b", "it.b")
		}
		if _, err := scheduler.Explain(&g, scheduler.Options{Device: "cpu"}); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s %v: got %v, want %q", c.name, c.params, err, c.want)
		}
	}
}
