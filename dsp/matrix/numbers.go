package matrix

import (
	"math/bits"

	"github.com/flowrun/flowrun/dsp/convert"
	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/kernel"
)

type number interface {
	convert.Integer | convert.Float
}

// Float returns the type in which elements of t are computed: their own if they
// are floats, and otherwise the narrowest float that holds them. A real integer
// keeps its value. A complex one is a sample, and is scaled as package convert does.
func Float(t flow.Type) flow.Type {
	switch t = t.Elem(); {
	case t.IsFloat():
		return t
	case t.IsComplex():
		return flow.CF32
	case t.Size() <= 2:
		return flow.F32
	}
	return flow.F64
}

// Complex returns the complex type with the precision of Float(t).
func Complex(t flow.Type) flow.Type {
	if Float(t).Part() == flow.F64 {
		return flow.CF64
	}
	return flow.CF32
}

// parts returns the real numbers in an element.
func parts(t flow.Type) int { return t.Elem().Size() / t.Part().Size() }

// widening turns elements into floats, as [Float] describes.
type widening struct {
	from, to flow.Type
	run      convert.Func
}

func newWidening(to, from flow.Type) widening {
	w := widening{from: from.Elem(), to: to}
	if from.IsFloat() || from.IsComplex() {
		w.run, _ = convert.Host(to, w.from)
		return w
	}
	loops := valueLoops[float64]
	if to.Part() == flow.F32 {
		loops = valueLoops[float32]
	}
	w.run = loops()[w.from](parts(to))
	return w
}

func valueLoops[F convert.Float]() map[flow.Type]func(parts int) convert.Func {
	return map[flow.Type]func(int) convert.Func{
		flow.I8: values[F, int8], flow.I16: values[F, int16], flow.I32: values[F, int32], flow.I64: values[F, int64],
		flow.U8: values[F, uint8], flow.U16: values[F, uint16], flow.U32: values[F, uint32], flow.U64: values[F, uint64],
	}
}

// values returns the loop that makes integers the real parts of elements.
func values[F convert.Float, I convert.Integer](parts int) convert.Func {
	return func(dst, src []byte) uint64 {
		clear(dst)
		floats := flow.Cast[F](dst)
		for i, x := range flow.Cast[I](src) {
			floats[i*parts] = F(x)
		}
		return 0
	}
}

// of returns src widened, in room unless it has the type already.
func (w widening) of(src []byte, room *[]byte) []byte {
	if w.from == w.to {
		return src
	}
	dst := sized(room, len(src)/w.from.Size()*w.to.Size())
	w.run(dst, src)
	return dst
}

// before returns some kernels, after a formula that widens their input.
func (w widening) before(within kernel.Limits, kernels ...kernel.Kernel) []kernel.Kernel {
	if w.from == w.to {
		return kernels
	}
	return append(kernel.Formula{Code: w.code(), Out: w.to}.Kernels(within), kernels...)
}

// code returns statements that set y from x.
func (w widening) code() string {
	switch {
	case w.from.IsFloat() || w.from.IsComplex():
		return convert.Code(w.to, w.from, "x")
	case w.to.IsComplex():
		return "y.x = x;\ny.y = 0;"
	}
	return "y = x;"
}

// Table returns the rows of a table, one after another, as elements of a float type.
// A real type takes the real parts.
func Table(rows [][]complex128, t flow.Type) (table []byte) {
	narrow, _ := convert.Parts(t.Part(), flow.F64)
	var reals []float64
	for _, row := range rows {
		values := flow.Cast[float64](row)
		if !t.IsComplex() {
			values = sized(&reals, len(row))
			for i, z := range row {
				values[i] = real(z)
			}
		}
		at := len(table)
		table = append(table, make([]byte, len(row)*t.Size())...)
		narrow(table[at:], flow.Cast[byte](values))
	}
	return table
}

// sized returns n elements of a buffer that is kept between calls. Their values are undefined.
func sized[T any](buffer *[]T, n int) []T {
	if cap(*buffer) < n {
		*buffer = make([]T, n)
	}
	return (*buffer)[:n]
}

func ceilDiv(a, b int) int        { return (a + b - 1) / b }
func roundUp(n, multiple int) int { return ceilDiv(n, multiple) * multiple }

// powerBelow and powerAbove return the nearest power of two, which may be n itself, and is at least 1.
func powerBelow(n int) int { return 1 << (bits.Len(uint(max(n, 1))) - 1) }
func powerAbove(n int) int { return 1 << bits.Len(uint(max(n, 1)-1)) }

// usualGroup is the work-items of a group that is bound by memory.
func usualGroup(within kernel.Limits) int { return powerBelow(min(256, within.Group)) }

// prelude begins every kernel's source.
const prelude = `#define EACH(i, n) _Pragma("unroll") for (uint i = 0; i < (n); i++)
#define EACH_IN_TURN(i, n) _Pragma("unroll 1") for (uint i = 0; i < (n); i++)
#define CEIL_DIV(a, b) (((a) + (b) - 1) / (b))
#define LOCAL_ID ((uint)get_local_id(0) % GROUP_SIZE) // which tells the compiler its range
#define GROUP_KERNEL kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1))) void
`
