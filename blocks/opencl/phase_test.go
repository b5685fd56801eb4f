package opencl_test

import (
	"math"
	"math/cmplx"
	"slices"
	"strings"
	"testing"

	"github.com/flowrun/flowrun/blocks/opencl"
	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/flow/flowtest"
	"github.com/flowrun/flowrun/scheduler"
)

// late is a Map far into its stream.
type late struct {
	opencl.Map
	start uint64
}

func (l *late) Formula() flow.Formula {
	f := l.Map.Formula()
	f.Code, f.Args["start"] = "n += start;\n"+f.Code, l.start
	return f
}

func TestMapKeepsItsPhase(t *testing.T) {
	turn := func(k, of uint64) complex128 { return cmplx.Rect(1, 2*math.Pi*float64(k%of)/float64(of)) }
	re := func(x float64) complex128 { return complex(x, 0) }
	const half = 0.5 // every input
	for _, c := range []struct {
		expr   string
		args   args
		double bool
		want   func(n uint64) complex128
	}{
		{"x * cexpi(2*pi*1000*n/48000)", nil, false, func(n uint64) complex128 { return half * turn(n, 48) }},
		{"exp(-2i*pi*f/rate*(float)n)", args{"f": "0.1", "rate": 7}, false, func(n uint64) complex128 { return 1 / turn(n, 70) }},
		{"sin(2*pi*(n/10 + x/2))", nil, false, func(n uint64) complex128 { return re(real(turn(n, 10))) }},
		{"cospi((3 - n) * (n + 1) / 25)", nil, false, func(n uint64) complex128 {
			return re(real(turn((53-n%50)*(n%50+1), 50)))
		}},
		{"cexpi(pi*(n ^ -1)/3 + 2*cos(pi*n/8))", nil, false, func(n uint64) complex128 {
			return cmplx.Rect(1, 2*real(turn(n, 16))) / turn(n+1, 6)
		}},
		{"cexpi(x * pi * n)", nil, true, func(n uint64) complex128 { return turn(n, 4) }},
		{"fmod(n / 16, 1) + t[int(n / 4)]", args{"t": []int{1, 2, 3}}, true, func(n uint64) complex128 {
			return re(float64(n%16)/16 + float64(n/4%3+1))
		}},
	} {
		start := uint64(1)<<62 + 12345
		if c.double {
			start = 1<<32 + 12345
		} else if strings.HasPrefix(c.expr, "cospi") { // of n squared
			start = 1<<50 + 12345
		}
		m := late{opencl.Map{Expr: c.expr, Args: c.args, To: flow.CF32}, start}
		got := flowtest.Run(t, flowtest.Case[float32, complex64]{
			New: func() flow.Block { return &m }, In: [][]float32{slices.Repeat([]float32{half}, 200)}, Want: [][]complex64{nil},
		}, scheduler.Options{Device: flowtest.Device(t)}, 0)[0].Items
		want := series(200, func(n int) complex64 { return complex64(c.want(start + uint64(n))) })
		if err := flowtest.Compare(got, want, 2e-6); err != nil {
			t.Errorf("%s: %v", c.expr, err)
		}
		if strings.Contains(m.Formula().Code, "double") != c.double {
			t.Errorf("%s became %s", c.expr, m.Formula().Code)
		}
	}
}

func TestMapNeedsNoBuildForANewFrequency(t *testing.T) {
	a, b := opencl.Map{Expr: "sin(w*n + x)", Args: args{"w": 0}}, opencl.Map{Expr: "sin(w*n + x)", Args: args{"w": -0.3}}
	_, errA := setUp(&a, flow.F32)
	_, errB := setUp(&b, flow.F32)
	if errA != nil || errB != nil || a.Formula().Code != b.Formula().Code {
		t.Errorf("%v, %v:\n%s\n%s", errA, errB, a.Formula().Code, b.Formula().Code)
	}
}
