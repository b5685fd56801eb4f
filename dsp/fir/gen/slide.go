package main

import (
	"fmt"

	b "github.com/mmcloughlin/avo/build"
)

// Ten sums hide the latency of two FMA units, and with four taps and an input
// they fill the registers. A comb's 40 products then need only 17 loads.
const (
	slideSums = 10
	mostTeeth = 4
)

func slide() {
	b.TEXT("slideVectors", b.NOSPLIT, "func(dst *float32, n int, src *float32, combs *uint32, counts *[4]int)")
	b.Doc("slideVectors is dotGo for windows one item apart, and n of at least 80 floats.")
	b.Pragma("noescape")
	dst, src, combs, counts := param("dst"), param("src"), param("combs"), param("counts")
	blocks(param("n"), slideSums*8, func(first register) {
		sums, comb, window := zeros(slideSums), word(b.MOVQ, combs), word(b.LEAQ, scaled(src, first, 4))
		for teeth := 1; teeth <= mostTeeth; teeth++ {
			times(fmt.Sprint("teeth", teeth), word(b.MOVQ, at(counts, 8*(teeth-1))), func() {
				from := word(b.LEAQ, scaled(window, word(b.MOVLQZX, at(comb, 0)), 4))
				taps := make([]vector, teeth)
				for t := range taps {
					taps[t] = vec(b.VBROADCASTSS, at(comb, 4+4*t))
				}
				for v := range slideSums + teeth - 1 {
					x := vec(b.VMOVUPS, at(from, v*vectorBytes))
					for t := min(v, teeth-1); t >= 0 && v-t < slideSums; t-- {
						b.VFMADD231PS(x, taps[t], sums[v-t])
					}
				}
				b.LEAQ(at(comb, 4+4*teeth), comb)
			})
		}
		for i, sum := range sums {
			b.VMOVUPS(sum, scaled(dst, first, 4).Offset(i*vectorBytes))
		}
	})
}
