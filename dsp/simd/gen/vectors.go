package main

import (
	"fmt"
	"math"

	. "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/gotypes"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// ymm is a register that is assigned once, by the helper that returns it.
type ymm = reg.VecVirtual

// Predicates of VCMPPS, and shuffles.
const (
	equal     = U8(0x00)
	less      = U8(0x01)
	unordered = U8(0x03)
	notLess   = U8(0x05)
	ordered   = U8(0x07)
	greater   = U8(0x0e)

	swapPairs  = U8(0xb1)
	swapHalves = U8(0x4e)
	evens      = U8(0x88)
	odds       = U8(0xdd)
	swapMiddle = U8(0xd8)

	signBit = 1 << 31
)

var constants = map[string]Mem{}

// words returns a vector in memory that repeats these values.
func words(values ...uint32) Mem {
	name := "c"
	for _, v := range values {
		name += fmt.Sprintf("_%x", v)
	}
	if _, ok := constants[name]; !ok {
		constants[name] = GLOBL(name, RODATA|NOPTR)
		for i := 0; i < lanes; i += 2 {
			DATA(4*i, U64(uint64(values[i%len(values)])|uint64(values[(i+1)%len(values)])<<32))
		}
	}
	return constants[name]
}

func number(x float64) Mem { return words(math.Float32bits(float32(x))) }

// op returns a∘b, in the order of the formula rather than of Go's assembler.
func op(instruction func(...Op), a ymm, b Op) ymm {
	y := YMM()
	instruction(b, a, y)
	return y
}

func op1(instruction func(...Op), a Op) ymm {
	y := YMM()
	instruction(a, y)
	return y
}

func load(m Op) ymm { return op1(VMOVUPS, m) }

func compare(a ymm, predicate U8, b Op) ymm {
	y := YMM()
	VCMPPS(predicate, b, a, y)
	return y
}

// choose takes yes where the mask's sign bit is set.
func choose(mask ymm, yes Op, no ymm) ymm {
	y := YMM()
	VBLENDVPS(mask, yes, no, y)
	return y
}

func shuffle(a, b ymm, which U8) ymm {
	y := YMM()
	VSHUFPS(which, b, a, y)
	return y
}

func abs(x ymm) ymm { return op(VANDPS, x, words(signBit-1)) }

// total adds up eight 32-bit counts, in 64 bits.
func total(counts ymm) reg.Register {
	sums := op(VPADDQ, op(VPSRLQ, counts, U8(32)), op(VANDPS, counts, words(1<<32-1, 0)))
	sums = op(VPADDQ, sums, op(VPERMQ, sums, swapHalves))
	sums = op(VPADDQ, sums, op(VPERMQ, sums, swapPairs))
	sum := GP64()
	VMOVQ(sums.AsX(), sum)
	return sum
}

func address(c gotypes.Component) Mem {
	b, err := c.Resolve()
	if err != nil {
		panic(err)
	}
	return b.Addr
}

func broadcast(c gotypes.Component) ymm { return op1(VBROADCASTSS, address(c)) }

// split returns the parts of eight complex values, in the order
// 0 1 4 5 2 3 6 7, which inOrder mends.
func split(at slicesAt, input int) (re, im ymm) {
	low, high := load(at.in(input, 0)), load(at.in(input, 1))
	return shuffle(low, high, evens), shuffle(low, high, odds)
}

func inOrder(x ymm) ymm { return op(VPERMPD, x, swapMiddle) }

// join is the inverse of split.
func join(at slicesAt, re, im ymm) {
	VMOVUPS(op(VUNPCKLPS, re, im), at.dst(0))
	VMOVUPS(op(VUNPCKHPS, re, im), at.dst(1))
}

// times returns the products of four complex values with others whose parts
// each fill a pair of lanes. It overwrites a.
func times(a, re, im ymm) ymm {
	VFMADDSUB213PS(op(VMULPS, op(VPERMILPS, a, swapPairs), im), re, a)
	return a
}

// polynomial evaluates at x the polynomial of this many terms that equals f
// at the Chebyshev nodes of [low, high], which is close to the best one.
func polynomial(x ymm, terms int, low, high float64, f func(float64) float64) ymm {
	nodes, c := make([]float64, terms), make([]float64, terms)
	for i := range nodes {
		nodes[i] = (low+high)/2 + (high-low)/2*math.Cos(math.Pi*(float64(i)+0.5)/float64(terms))
		c[i] = f(nodes[i])
	}
	for k := 1; k < terms; k++ { // Newton's divided differences
		for i := terms - 1; i >= k; i-- {
			c[i] = (c[i] - c[i-1]) / (nodes[i] - nodes[i-k])
		}
	}
	for k := terms - 2; k >= 0; k-- { // multiplied out into powers of x
		for i := k; i < terms-1; i++ {
			c[i] -= nodes[k] * c[i+1]
		}
	}
	y := load(number(c[terms-1]))
	for i := terms - 2; i >= 0; i-- {
		VFMADD213PS(number(c[i]), x, y)
	}
	return y
}
