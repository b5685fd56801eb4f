package main

import (
	"fmt"

	b "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const passSignature = "func(dst, src, twiddles, turn *complex64, frames, rows, stride int)"

func beginPass(name, doc string) *butterflies {
	b.TEXT(name, b.NOSPLIT, passSignature)
	b.Doc(name + " " + doc)
	b.Pragma("noescape")
	return newButterflies()
}

// widePass works along the stride, where a row's twiddles are the same for all.
func widePass(radix int, twiddled bool) {
	var f *butterflies
	if twiddled {
		f = beginPass(fmt.Sprint("pass", radix), "is a pass whose stride is a multiple of 4.")
	} else {
		f = beginPass(fmt.Sprint("lastPass", radix), "is such a pass with one row, and so no twiddles.")
	}
	frames := b.AllocLocal(8)
	b.MOVQ(param("frames"), frames)
	stride, apart := param("stride"), param("rows")
	b.SHLQ(operand.U8(3), stride)
	b.IMULQ(stride, apart)
	in, out := newStreams(radix, apart), newStreams(radix, stride)
	in.start(param("src"))
	out.start(param("dst"))
	// Each loop below ends one stream on, and skips the others.
	skip := func(s *streams) {
		rest := b.GP64()
		b.IMUL3Q(operand.U8(radix-1), s.apart, rest)
		s.advance(rest)
	}
	row := func(twiddles reg.Register) {
		vectors := clone(stride)
		b.SHRQ(operand.U8(5), vectors)
		repeat("vector", vectors, func() {
			f.transform(radix, func(k int) vector { return load(in.at(k)) }, func(j int, y vector) {
				if twiddles != nil && j > 0 {
					y = multiply(y, op(b.VBROADCASTSS, at(twiddles, 8*j-8)), op(b.VBROADCASTSS, at(twiddles, 8*j-4)))
				}
				b.VMOVUPS(y, out.at(j))
			})
			in.advance(operand.U8(vectorBytes))
			out.advance(operand.U8(vectorBytes))
		})
		skip(out)
	}
	repeat("frame", frames, func() {
		if twiddled {
			twiddles := param("twiddles")
			repeat("row", param("rows"), func() {
				row(twiddles)
				b.ADDQ(operand.U8(8*(radix-1)), twiddles)
			})
		} else {
			row(nil)
		}
		skip(in)
	})
	finish()
}

// interleave returns elements 0 and 2 of x and y in turn, and then 1 and 3.
func interleave(x, y vector) (even, odd vector) {
	even, odd = b.YMM(), b.YMM()
	b.VUNPCKLPD(y, x, even)
	b.VUNPCKHPD(y, x, odd)
	return even, odd
}

func multiplyBy(x vector, factors operand.Mem) vector {
	re, im := b.YMM(), b.YMM()
	b.VMOVSLDUP(factors, re)
	b.VMOVSHDUP(factors, im)
	return multiply(x, re, im)
}

// firstPass has no stride to work along, so it takes four rows and transposes.
func firstPass() {
	f := beginPass("firstPass4", "is a pass of stride 1 with at least 4 rows. Its twiddles are w^p for every row, then w^2p, then w^3p.")
	dst, src, twiddles, apart := param("dst"), param("src"), param("twiddles"), param("rows")
	b.SHLQ(operand.U8(3), apart)
	in, factors := newStreams(4, apart), newStreams(3, apart)
	repeat("frame", param("frames"), func() {
		cover("rows", apart, vectorBytes, func(offset reg.Register) {
			b.LEAQ(operand.Mem{Base: src, Index: offset, Scale: 1}, in.bases[0])
			b.LEAQ(operand.Mem{Base: twiddles, Index: offset, Scale: 1}, factors.bases[0])
			y := f.four(func(k int) vector { return load(in.at(k)) })
			for j := 1; j < 4; j++ {
				y[j] = multiplyBy(y[j], factors.at(j-1))
			}
			even01, odd01 := interleave(y[0], y[1])
			even23, odd23 := interleave(y[2], y[3])
			for p, v := range []vector{halves(0x20, even01, even23), halves(0x20, odd01, odd23), halves(0x31, even01, even23), halves(0x31, odd01, odd23)} {
				b.VMOVUPS(v, operand.Mem{Base: dst, Index: offset, Scale: 4, Disp: p * vectorBytes})
			}
		})
		b.LEAQ(operand.Mem{Base: src, Index: apart, Scale: 4}, src)
		b.LEAQ(operand.Mem{Base: dst, Index: apart, Scale: 4}, dst)
	})
	finish()
}

// eight is three steps of radix 2 within two registers.
func eight() {
	f := beginPass("whole8", "transforms frames of 8. Its twiddles are w^0 to w^3.")
	dst, src, twiddles := param("dst"), param("src"), param("twiddles")
	repeat("frame", param("frames"), func() {
		x, y := load(at(src, 0)), load(at(src, vectorBytes))
		even, odd := interleave(add(x, y), multiplyBy(sub(x, y), at(twiddles, 0)))
		low, high := halves(0x20, even, odd), halves(0x31, even, odd)
		sum, difference := add(low, high), sub(low, high)
		x = halves(0x20, sum, difference)
		y = halves(0x31, sum, op(b.VMULPS, f.turn, swap(difference)))
		b.VMOVUPS(add(x, y), at(dst, 0))
		b.VMOVUPS(sub(x, y), at(dst, vectorBytes))
		b.ADDQ(operand.U8(2*vectorBytes), src)
		b.ADDQ(operand.U8(2*vectorBytes), dst)
	})
	finish()
}

// fold takes two vectors of four frames at a time, so that each load of taps
// serves four products, and eight sums hide the latency of FMA.
func fold() {
	b.TEXT("foldFour", b.NOSPLIT, "func(dst, src, taps *complex64, size, rows, hop, apart int)")
	b.Doc("foldFour folds four frames of at least 8 elements. They are hop elements apart in src, and apart in dst.")
	b.Pragma("noescape")
	size, hop, apart := param("size"), param("hop"), param("apart")
	for _, r := range []reg.Register{size, hop, apart} {
		b.SHLQ(operand.U8(3), r)
	}
	in, out := newStreams(4, hop), newStreams(4, apart)
	cover("column", size, 2*vectorBytes, func(offset reg.Register) {
		taps := param("taps")
		in.start(param("src"))
		b.ADDQ(offset, taps)
		in.advance(offset)
		var sums [2][4]vector
		for v := range sums {
			for frame := range sums[v] {
				sums[v][frame] = b.YMM()
				b.VXORPS(sums[v][frame], sums[v][frame], sums[v][frame])
			}
		}
		repeat("row", param("rows"), func() {
			for v := range sums {
				h := load(at(taps, v*vectorBytes))
				for frame, sum := range sums[v] {
					b.VFMADD231PS(in.at(frame).Offset(v*vectorBytes), h, sum)
				}
			}
			b.ADDQ(size, taps)
			in.advance(size)
		})
		out.start(param("dst"))
		out.advance(offset)
		for frame := range 4 {
			for v := range sums {
				b.VMOVUPS(sums[v][frame], out.at(frame).Offset(v*vectorBytes))
			}
		}
	})
	finish()
}
