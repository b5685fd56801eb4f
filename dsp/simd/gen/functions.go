package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
)

func functions() []kernel {
	return []kernel{
		{"Phase", complexToReal, "sets dst to arg(src), with arg(0) = 0.", 1, ofParts(arg)},
		{"phaseDifference", "dst []float32, a []complex64, b []complex64, gain float32", "sets dst to gain·arg(a·conj(b)), with arg(0) = 0.", 1, phaseDifference},
		{"Log", reals + ", k float32", "sets dst to k·ln|src|.", 1, logarithm},
		{"Noise", "dst []complex64, first uint64, seed uint32, rms float32",
			"sets dst to white Gaussian noise. Element i depends only on the seed\nand on first+i.", 1, noise},
	}
}

// arg takes the arctangent of the smaller part over the larger, and reflects
// it into its octant.
func arg(re, im ymm) ymm {
	x, y := abs(re), abs(im)
	larger := op(VMAXPS, x, y)
	t := op(VMINPS, op(VDIVPS, op(VMINPS, x, y), larger), number(1)) // 1 for ∞/∞
	angle := op(VMULPS, t, polynomial(op(VMULPS, t, t), 8, 0, 1, func(s float64) float64 {
		return math.Atan(math.Sqrt(s)) / math.Sqrt(s)
	}))
	angle = choose(compare(x, less, y), op(VSUBPS, load(number(math.Pi/2)), angle), angle)
	angle = choose(re, op(VSUBPS, load(number(math.Pi)), angle), angle)
	angle = op(VORPS, angle, op(VXORPS, im, y))
	angle = op(VANDPS, angle, compare(larger, greater, number(0)))
	return op(VORPS, angle, compare(re, unordered, im))
}

// phaseDifference takes the imaginary part by Kahan's determinant, whose sign
// is exact. Quantised signals often turn by half a circle, where the sign
// decides between π and −π.
func phaseDifference() body {
	gain := broadcast(Param("gain"))
	return func(at slicesAt) {
		aRe, aIm := split(at, 0)
		bRe, bIm := split(at, 1)
		re, rounded := op(VMULPS, aRe, bRe), op(VMULPS, aRe, bIm)
		VFMADD231PS(aIm, bIm, re)
		VFMSUB213PS(rounded, bIm, aRe)
		VFMSUB213PS(rounded, bRe, aIm)
		VMOVUPS(inOrder(op(VMULPS, arg(re, op(VSUBPS, aIm, aRe)), gain)), at.dst(0))
	}
}

// ln returns the logarithm of x·2^exponent, for a normal x above zero. It
// splits x into a power of two and a factor between √½ and √2.
func ln(x ymm, exponent Op) ymm {
	root := number(math.Sqrt2 / 2)
	bits := op(VPSUBD, x, root)
	f := op(VSUBPS, op(VPADDD, op(VANDPS, bits, words(1<<23-1)), root), number(1))
	y := op(VMULPS, f, polynomial(f, 9, math.Sqrt2/2-1, math.Sqrt2-1, func(f float64) float64 { return math.Log1p(f) / f }))
	VFMADD231PS(number(math.Ln2), op1(VCVTDQ2PS, op(VPADDD, op(VPSRAD, bits, U8(23)), exponent)), y)
	return y
}

func negative(n uint32) Mem { return words(-n) }

func logarithm() body {
	k := broadcast(Param("k"))
	return realwise(func(x ymm) ymm {
		x = abs(x)
		// A subnormal's bits, read as an integer, are it times 2^149.
		subnormal := compare(x, less, number(0x1p-126))
		y := ln(choose(subnormal, op1(VCVTDQ2PS, x), x), op(VANDPS, subnormal, negative(149)))
		y = choose(compare(x, equal, number(0)), number(math.Inf(-1)), y)
		return op(VMULPS, choose(compare(x, notLess, number(math.Inf(1))), x, y), k)
	})
}

// noise follows noiseGo. A Philox state is the low halves of two 64-bit lanes.
func noise() body {
	const rounds, multiplier, keyStep = 10, 0xD256D193, 0x9E3779B9
	keys, key := AllocLocal(rounds*vector), broadcast(Param("seed"))
	for round := range rounds {
		VMOVUPS(key, keys.Offset(round*vector))
		key = op(VPADDD, key, words(keyStep))
	}
	first, rms, m := Load(Param("first"), GP64()), broadcast(Param("rms")), load(words(multiplier))
	return func(at slicesAt) {
		index, x := GP64(), XMM()
		LEAQ(at.index.Idx(first, 1), index)
		VMOVQ(index, x)
		start := op1(VPBROADCASTQ, x)
		var a, b [2]ymm
		for half, n := range []uint32{0, 4} {
			a[half] = op(VPADDQ, start, words(n, 0, n+1, 0, n+2, 0, n+3, 0))
			b[half] = op(VPSRLQ, a[half], U8(32))
		}
		for round := range rounds {
			for half := range 2 {
				product := op(VPMULUDQ, a[half], m)
				a[half] = op(VXORPS, op(VPSRLQ, product, U8(32)), op(VXORPS, b[half], keys.Offset(round*vector)))
				b[half] = product
			}
		}
		u := op1(VCVTDQ2PS, op(VORPS, op(VPSRLD, shuffle(a[0], a[1], evens), U8(1)), words(1)))
		radius := op(VMULPS, op1(VSQRTPS, abs(ln(u, negative(31)))), rms)
		// Dropping the phase's top bit leaves an angle within a quarter turn
		// of 0, which is half a turn off wherever the cosine is negative.
		phase := shuffle(b[0], b[1], evens)
		radius = op(VXORPS, radius, op(VANDPS, op(VPADDD, phase, words(1<<30)), words(signBit)))
		t := op(VMULPS, op1(VCVTDQ2PS, op(VPADDD, phase, phase)), number(math.Pi*0x1p-32))
		s := op(VMULPS, t, t)
		cos := polynomial(s, 5, 0, math.Pi*math.Pi/4, func(s float64) float64 { return math.Cos(math.Sqrt(s)) })
		sinc := polynomial(s, 5, 0, math.Pi*math.Pi/4, func(s float64) float64 { return math.Sin(math.Sqrt(s)) / math.Sqrt(s) })
		join(at, op(VMULPS, radius, cos), op(VMULPS, op(VMULPS, radius, t), sinc))
	}
}
