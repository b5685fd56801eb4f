package main

import (
	"math"

	b "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
)

// butterflies writes small transforms of four elements side by side. Each asks
// for its inputs and hands over its outputs in the order that needs the fewest
// registers, but has all of the first before it gives any of the second.
type butterflies struct {
	// turn holds (−sign, sign), so that sign·i·x is turn·swap(x).
	turn vector
}

type (
	input  func(k int) vector
	output func(j int, y vector)
)

func newButterflies() *butterflies {
	turn := b.YMM()
	b.VBROADCASTSD(at(param("turn"), 0), turn)
	return &butterflies{turn: turn}
}

// constants is shared by all functions, as they share the file's data.
var constants = map[float32]operand.Mem{}

func constant(value float64) vector {
	key := float32(value)
	if _, ok := constants[key]; !ok {
		constants[key] = b.ConstData("constant"+string(rune('A'+len(constants))), operand.F32(key))
	}
	return op(b.VBROADCASTSS, constants[key])
}

// turned returns x + sign·i·y and x − sign·i·y, overwriting x.
func (f *butterflies) turned(x, y vector) (plus, minus vector) {
	y = swap(y)
	plus = op(b.VMOVAPS, x)
	b.VFMADD231PS(f.turn, y, plus)
	b.VFNMADD231PS(f.turn, y, x)
	return plus, x
}

func (f *butterflies) transform(radix int, in input, out output) {
	switch radix {
	case 2:
		x, y := in(0), in(1)
		out(0, add(x, y))
		out(1, sub(x, y))
	case 4:
		for j, y := range f.four(in) {
			out(j, y)
		}
	case 8:
		f.eight(in, out)
	default:
		f.odd(radix, in, out)
	}
}

func (f *butterflies) four(in input) (y [4]vector) {
	x0, x2 := in(0), in(2)
	sum0, difference0 := add(x0, x2), sub(x0, x2)
	x1, x3 := in(1), in(3)
	sum1, difference1 := add(x1, x3), sub(x1, x3)
	y[0], y[2] = add(sum0, sum1), sub(sum0, sum1)
	y[1], y[3] = f.turned(difference0, difference1)
	return y
}

// eight joins two fours. Its root is (1 + sign·i)/√2, whose cube is
// −(1 − sign·i)/√2.
func (f *butterflies) eight(in input, out output) {
	even := f.four(func(k int) vector { return in(2 * k) })
	odd := f.four(func(k int) vector { return in(2*k + 1) })
	out(0, add(even[0], odd[0]))
	out(4, sub(even[0], odd[0]))
	plus, minus := f.turned(even[2], odd[2])
	out(2, plus)
	out(6, minus)
	b.VFMADD231PS(f.turn, swap(odd[1]), odd[1])
	b.VFNMADD231PS(f.turn, swap(odd[3]), odd[3])
	half := constant(math.Sqrt2 / 2)
	for _, c := range []struct{ k, plus, minus int }{{1, 1, 5}, {3, 7, 3}} {
		y := op(b.VMOVAPS, even[c.k])
		b.VFMADD231PS(half, odd[c.k], y)
		b.VFNMADD231PS(half, odd[c.k], even[c.k])
		out(c.plus, y)
		out(c.minus, even[c.k])
	}
}

// odd pairs input k with radix − k: their sum meets only cosines, and their
// difference only sines.
func (f *butterflies) odd(radix int, in input, out output) {
	var sums, differences []vector
	first := in(0)
	total := first
	for k := 1; k <= radix/2; k++ {
		x, y := in(k), in(radix-k)
		sums, differences = append(sums, add(x, y)), append(differences, sub(x, y))
		total = add(total, sums[k-1])
	}
	out(0, total)
	for j := 1; j <= radix/2; j++ {
		cosines, sines := op(b.VMOVAPS, first), b.YMM()
		for k := 1; k <= radix/2; k++ {
			sin, cos := math.Sincos(2 * math.Pi * float64(j*k%radix) / float64(radix))
			b.VFMADD231PS(constant(cos), sums[k-1], cosines)
			if k == 1 {
				b.VMULPS(constant(sin), differences[0], sines)
			} else {
				b.VFMADD231PS(constant(sin), differences[k-1], sines)
			}
		}
		plus, minus := f.turned(cosines, sines)
		out(j, plus)
		out(radix-j, minus)
	}
}
