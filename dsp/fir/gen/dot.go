package main

import (
	b "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
)

const dotSums = 8

func dot(name string, width int) {
	b.TEXT(name, b.NOSPLIT, "func(dst *float32, n int, src *float32, stride int, taps *float32, whole int, mask *[8]int32)")
	b.Doc(name+" is dotGo for n of at least 8 items, stride bytes apart. The taps are",
		"whole vectors and then one more, of which mask picks the part that counts.")
	b.Pragma("noescape")
	dst, src, stride := param("dst"), param("src"), param("stride")
	three, mask := word(b.LEAQ, scaled(stride, stride, 2)), vec(b.VMOVUPS, at(param("mask"), 0))
	blocks(param("n"), dotSums, func(first register) {
		low := word(b.MOVQ, first)
		b.IMULQ(stride, low)
		b.ADDQ(src, low)
		high := word(b.LEAQ, scaled(low, stride, 4))
		var windows []operand.Mem
		for _, base := range []register{low, high} {
			windows = append(windows, at(base, 0), scaled(base, stride, 1), scaled(base, stride, 2), scaled(base, three, 1))
		}
		sums, taps := zeros(dotSums), param("taps")
		times("vector", param("whole"), func() {
			h := vec(b.VMOVUPS, at(taps, 0))
			for i, window := range windows {
				b.VFMADD231PS(window, h, sums[i])
			}
			for _, r := range []register{low, high, taps} {
				b.ADDQ(operand.U8(vectorBytes), r)
			}
		})
		h := vec(b.VMOVUPS, at(taps, 0))
		for i, window := range windows {
			x := b.YMM()
			b.VMASKMOVPS(window, mask, x)
			b.VFMADD231PS(x, h, sums[i])
		}
		for i, items := range reduce(sums, width) {
			b.VMOVUPS(items, scaled(dst, first, uint8(4*width)).Offset(i*vectorBytes))
		}
	})
}

// reduce adds up the items within each vector, and packs the totals in order.
// Each round halves the vectors, by transposing two and adding them.
func reduce(sums []vector, width int) []vector {
	round := func(shuffle func(choice operand.Op, y, x, to operand.Op), first, second operand.U8) {
		var fewer []vector
		for i := 0; i < len(sums); i += 2 {
			p, q := b.YMM(), b.YMM()
			shuffle(first, sums[i+1], sums[i], p)
			shuffle(second, sums[i+1], sums[i], q)
			fewer = append(fewer, vec(b.VADDPS, p, q))
		}
		sums = fewer
	}
	within := func(choice, y, x, to operand.Op) { b.VSHUFPS(choice, y, x, to) }
	round(within, 0x44, 0xee)
	if width == 1 {
		round(within, 0x88, 0xdd)
	}
	round(b.VPERM2F128, 0x20, 0x31)
	return sums
}

func blend(name string, width int) {
	b.TEXT(name, b.NOSPLIT, "func(dst *float32, n int, src, bank *float32, vectors int, points *uint32)")
	b.Doc(name + " is blendGo for n items, where a row of the bank is whole vectors.")
	b.Pragma("noescape")
	dst, src, bank, vectors, point := param("dst"), param("src"), param("bank"), param("vectors"), param("points")
	row := word(b.MOVQ, vectors)
	b.SHLQ(operand.U8(5), row)
	times("item", param("n"), func() {
		window := word(b.LEAQ, scaled(src, word(b.MOVLQZX, at(point, 0)), 4))
		taps, sums := word(b.LEAQ, scaled(bank, word(b.MOVLQZX, at(point, 4)), 4)), zeros(2)
		times("vector", word(b.MOVQ, vectors), func() {
			x := vec(b.VMOVUPS, at(window, 0))
			b.VFMADD231PS(at(taps, 0), x, sums[0])
			b.VFMADD231PS(scaled(taps, row, 1), x, sums[1])
			b.ADDQ(operand.U8(vectorBytes), window)
			b.ADDQ(operand.U8(vectorBytes), taps)
		})
		b.VFMADD231PS(vec(b.VSUBPS, sums[0], sums[1]), vec(b.VBROADCASTSS, at(point, 8)), sums[0])
		sum, other := sums[0].AsX(), b.XMM()
		b.VEXTRACTF128(operand.U8(1), sums[0], other)
		b.VADDPS(other, sum, sum)
		b.VMOVHLPS(sum, sum, other)
		b.VADDPS(other, sum, sum)
		if width == 1 {
			b.VHADDPS(sum, sum, sum)
			b.VMOVSS(sum, at(dst, 0))
		} else {
			b.VMOVSD(sum, at(dst, 0))
		}
		b.ADDQ(operand.U8(4*width), dst)
		b.ADDQ(operand.U8(12), point)
	})
	b.VZEROUPPER()
	b.RET()
}
