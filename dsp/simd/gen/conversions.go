package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func conversions() []kernel {
	const rounding = ", rounded to even and saturated.\nNaN gives 0. It returns how many values lie over half a step beyond ±1."
	return []kernel{
		{"FromCU8", "dst []float32, src []uint8", "sets dst to (src − 127.5)/127.5, correctly rounded.", 4, fromCU8},
		{"FromI8", "dst []float32, src []int8", "sets dst to src/128.", 4, fromSigned(VPMOVSXBD, 0x1p-7)},
		{"FromI16", "dst []float32, src []int16", "sets dst to src/32768.", 4, fromSigned(VPMOVSXWD, 0x1p-15)},
		{"ToCU8", "dst []uint8, src []float32", "sets dst to 127.5·src + 127.5" + rounding, 2, toCU8},
		{"ToI8", "dst []int8, src []float32", "sets dst to 128·src" + rounding, 4, toSigned(1<<7, func(x reg.VecVirtual, dst Mem) {
			VPACKSSWB(x, x, x)
			VMOVQ(x, dst)
		})},
		{"ToI16", "dst []int16, src []float32", "sets dst to 32768·src" + rounding, 4, toSigned(1<<15, func(x reg.VecVirtual, dst Mem) {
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

// countBeyond returns what counts the values whose magnitude is above a level.
// A comparison that holds gives −1.
func countBeyond(level float64) func(at slicesAt, x ymm) {
	limit, magnitude := load(number(level)), load(words(signBit-1))
	return func(at slicesAt, x ymm) {
		VPSUBD(compare(op(VANDPS, x, magnitude), greater, limit), at.clipped, at.clipped)
	}
}

var labels int

// unlessZero writes instructions that are skipped if the last test gave zero.
func unlessZero(instructions func()) {
	labels++
	skip := fmt.Sprint("skip", labels)
	JZ(LabelRef(skip))
	instructions()
	Label(skip)
}

// toSigned converts first, and asks whether all eight integers fit. Only if not
// does it count, and mend a NaN or an overflow, which give the lowest integer.
func toSigned(factor uint32, store func(words reg.VecVirtual, dst Mem)) func() body {
	return func() body {
		k, count := load(number(float64(factor))), countBeyond(float64(factor)+0.5)
		offset, excess := load(words(factor)), load(negative(2*factor))
		return func(at slicesAt) {
			x := op(VMULPS, k, at.in(0, 0))
			y := op1(VCVTPS2DQ, x)
			VPTEST(excess, op(VPADDD, y, offset))
			unlessZero(func() {
				count(at, x)
				VCVTPS2DQ(op(VANDPS, op(VMINPS, x, k), compare(x, ordered, x)), y)
			})
			store(toWords(y), at.dst(0))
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
	count := countBeyond(1 + 0x1p-8)
	return func(at slicesAt) {
		x, whole := load(at.in(0, 0)), YMM()
		VMOVUPS(number(0x1p-47), whole)
		VFMADD231PS(x, k, whole)
		VROUNDPS(down, whole, whole)
		room := load(number(1))
		VFNMADD231PS(x, x, room)
		VTESTPS(room, room) // 1 − x² is negative beyond full scale
		unlessZero(func() {
			count(at, x)
			VMINPS(whole, top, whole) // NaN passes, and converts to the lowest integer
		})
		VFMSUB213PS(whole, k, x)
		level := op(VPADDD, op1(VCVTPS2DQ, whole), middle)
		bytes := toWords(op(VPADDD, level, compare(x, less, tiny)))
		VPACKUSWB(bytes, bytes, bytes)
		VMOVQ(bytes, at.dst(0))
	}
}
