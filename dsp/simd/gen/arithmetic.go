package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
)

const (
	reals         = "dst []float32, src []float32"
	realPairs     = "dst []float32, a []float32, b []float32"
	complexes     = "dst []complex64, src []complex64"
	complexPairs  = "dst []complex64, a []complex64, b []complex64"
	complexToReal = "dst []float32, src []complex64"
)

type body = func(at slicesAt)

// plain is a kernel with nothing to prepare.
func plain(b body) func() body { return func() body { return b } }

func realwise(f func(x ymm) ymm) body {
	return func(at slicesAt) { VMOVUPS(f(load(at.in(0, 0))), at.dst(0)) }
}

func pairwise(instruction func(...Op)) func() body {
	return plain(func(at slicesAt) { VMOVUPS(op(instruction, load(at.in(0, 0)), at.in(1, 0)), at.dst(0)) })
}

// halves works on the two vectors that eight complex values fill.
func halves(f func(in func(input int) Mem) ymm) body {
	return func(at slicesAt) {
		for half := range 2 {
			VMOVUPS(f(func(input int) Mem { return at.in(input, half) }), at.dst(half))
		}
	}
}

func ofParts(f func(re, im ymm) ymm) func() body {
	return plain(func(at slicesAt) { VMOVUPS(inOrder(f(split(at, 0))), at.dst(0)) })
}

func power(re, im ymm) ymm {
	y := op(VMULPS, re, re)
	VFMADD231PS(im, im, y)
	return y
}

func arithmetic() []kernel {
	withConstant := func(instruction func(...Op)) func() body {
		return func() body {
			k := broadcast(Param("k"))
			return func(at slicesAt) { VMOVUPS(op(instruction, k, at.in(0, 0)), at.dst(0)) }
		}
	}
	product := func(a ymm, b Op) ymm { return times(a, op1(VMOVSLDUP, b), op1(VMOVSHDUP, b)) }
	return []kernel{
		{"Add", realPairs, "sets dst to a + b.", 4, pairwise(VADDPS)},
		{"Subtract", realPairs, "sets dst to a − b.", 4, pairwise(VSUBPS)},
		{"Multiply", realPairs, "sets dst to a·b.", 4, pairwise(VMULPS)},
		{"Divide", realPairs, "sets dst to a/b.", 4, pairwise(VDIVPS)},
		{"Scale", reals + ", k float32", "sets dst to k·src.", 4, withConstant(VMULPS)},
		{"Offset", reals + ", k float32", "sets dst to src + k.", 4, withConstant(VADDPS)},
		{"Abs", reals, "sets dst to |src|.", 4, plain(realwise(abs))},
		{"Clamp", reals + ", low float32, high float32", "sets dst to src, limited to a range. NaN passes.", 4, func() body {
			low, high := broadcast(Param("low")), broadcast(Param("high"))
			return realwise(func(x ymm) ymm { return op(VMINPS, high, op(VMAXPS, low, x)) })
		}},
		{"Threshold", reals + ", level float32", "sets dst to 1 where src is above level, and elsewhere to 0.", 4, func() body {
			level, one := broadcast(Param("level")), load(number(1))
			return realwise(func(x ymm) ymm { return op(VANDPS, compare(x, greater, level), one) })
		}},
		{"MultiplyComplex", complexPairs, "sets dst to a·b.", 2, plain(halves(func(in func(int) Mem) ymm {
			return product(load(in(0)), load(in(1)))
		}))},
		{"DivideComplex", complexPairs, "sets dst to a·conj(b)/|b|².", 2, plain(halves(func(in func(int) Mem) ymm {
			b := load(in(1))
			squares := op(VMULPS, b, b)
			size := op(VADDPS, squares, op(VPERMILPS, squares, swapPairs))
			return op(VDIVPS, product(load(in(0)), op(VXORPS, b, words(0, signBit))), size)
		}))},
		{"ScaleComplex", complexes + ", k complex64", "sets dst to k·src.", 2, func() body {
			re, im := broadcast(Param("k").Real()), broadcast(Param("k").Imag())
			return halves(func(in func(int) Mem) ymm { return times(load(in(0)), re, im) })
		}},
		{"MultiplyScaled", complexPairs + ", k complex64", "sets dst to a·(b·k).", 2, func() body {
			re, im := broadcast(Param("k").Real()), broadcast(Param("k").Imag())
			return halves(func(in func(int) Mem) ymm { return product(load(in(0)), times(load(in(1)), re, im)) })
		}},
		{"OffsetComplex", complexes + ", k complex64", "sets dst to src + k.", 2, func() body {
			k := op(VUNPCKLPS, broadcast(Param("k").Real()), broadcast(Param("k").Imag()))
			return halves(func(in func(int) Mem) ymm { return op(VADDPS, k, in(0)) })
		}},
		{"Conjugate", complexes, "sets dst to conj(src).", 2, func() body {
			signs := load(words(0, signBit))
			return halves(func(in func(int) Mem) ymm { return op(VXORPS, signs, in(0)) })
		}},
		{"Real", complexToReal, "sets dst to the real parts of src.", 4, plain(onePart(evens))},
		{"Imag", complexToReal, "sets dst to the imaginary parts of src.", 4, plain(onePart(odds))},
		{"Complex", "dst []complex64, re []float32, im []float32", "sets dst to re + i·im.", 2, plain(func(at slicesAt) {
			join(at, inOrder(load(at.in(0, 0))), inOrder(load(at.in(1, 0))))
		})},
		{"Power", complexToReal, "sets dst to re² + im².", 4, ofParts(power)},
		{"Magnitude", complexToReal, "sets dst to sqrt(re² + im²).", 2, ofParts(func(re, im ymm) ymm {
			return op1(VSQRTPS, power(re, im))
		})},
	}
}

func onePart(which U8) body {
	return func(at slicesAt) {
		VMOVUPS(inOrder(shuffle(load(at.in(0, 0)), load(at.in(0, 1)), which)), at.dst(0))
	}
}
