package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func conversions() []kernel {
	const rounding = ", rounded to even and saturated.\nNaN gives 0."
	return []kernel{
		{"FromCU8", "dst []float32, src []uint8", "sets dst to (src − 127.5)/127.5, correctly rounded.", 4, fromCU8},
		{"FromI8", "dst []float32, src []int8", "sets dst to src/128.", 4, fromSigned(VPMOVSXBD, 0x1p-7)},
		{"FromI16", "dst []float32, src []int16", "sets dst to src/32768.", 4, fromSigned(VPMOVSXWD, 0x1p-15)},
		{"ToCU8", "dst []uint8, src []float32", "sets dst to 127.5·src + 127.5" + rounding, 2, toCU8},
		{"ToI8", "dst []int8, src []float32", "sets dst to 128·src" + rounding, 4, toSigned(0x1p7, func(x reg.VecVirtual, dst Mem) {
			VPACKSSWB(x, x, x)
			VMOVQ(x, dst)
		})},
		{"ToI16", "dst []int16, src []float32", "sets dst to 32768·src" + rounding, 4, toSigned(0x1p15, func(x reg.VecVirtual, dst Mem) {
			VMOVDQU(x, dst)
		})},
	}
}

func fromSigned(extend func(...Op), factor float64) func() body {
	return func() body {
		k := load(number(factor))
		return func(at slicesAt) { VMOVUPS(op(VMULPS, op1(VCVTDQ2PS, op1(extend, at.in(0, 0))), k), at.dst(0)) }
	}
}

// fromCU8 multiplies by the reciprocal in two parts, which for these 256
// values rounds as the division does.
func fromCU8() body {
	coarse := float64(float32(1 / 127.5))
	middle, high, low := load(number(127.5)), load(number(coarse)), load(number(1/127.5-coarse))
	return func(at slicesAt) {
		x := op(VSUBPS, op1(VCVTDQ2PS, op1(VPMOVZXBD, at.in(0, 0))), middle)
		y := op(VMULPS, x, low)
		VFMADD231PS(x, high, y)
		VMOVUPS(y, at.dst(0))
	}
}

// toWords narrows eight 32-bit integers to 16 bits, with saturation.
func toWords(y ymm) reg.VecVirtual {
	x := XMM()
	VEXTRACTI128(U8(1), y, x)
	VPACKSSDW(x, y.AsX(), x)
	return x
}

// toSigned limits only the top, as a conversion that overflows gives the
// lowest integer.
func toSigned(factor float64, store func(words reg.VecVirtual, dst Mem)) func() body {
	return func() body {
		k := load(number(factor))
		return func(at slicesAt) {
			x := op(VMULPS, k, at.in(0, 0))
			x = op(VANDPS, op(VMINPS, x, k), compare(x, ordered, x))
			store(toWords(op1(VCVTPS2DQ, x)), at.dst(0))
		}
	}
}

// toCU8 floors the product and adds 128, which is the same as rounding the
// sum to even, as only 0 gives a tie within range. The remainder tells where
// the product was itself rounded up. A float64 sum would hide 2^-47, so this
// does too.
func toCU8() body {
	const down = U8(9)
	k, tiny, top, middle := load(number(127.5)), load(number(-0x1p-47)), load(number(256)), load(words(128))
	return func(at slicesAt) {
		x, whole := load(at.in(0, 0)), YMM()
		VMOVUPS(number(0x1p-47), whole)
		VFMADD231PS(x, k, whole)
		VROUNDPS(down, whole, whole)
		VFMSUB213PS(whole, k, x)
		// NaN passes the minimum, and converts to the lowest integer.
		level := op(VPADDD, op1(VCVTPS2DQ, op(VMINPS, top, whole)), middle)
		bytes := toWords(op(VPADDD, level, compare(x, less, tiny)))
		VPACKUSWB(bytes, bytes, bytes)
		VMOVQ(bytes, at.dst(0))
	}
}
