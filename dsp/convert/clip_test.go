package convert

import (
	"math"
	"slices"
	"testing"

	"github.com/flowrun/flowrun/flow"
)

func TestConversionsCountWhatTheyClip(t *testing.T) {
	for to, halfStep := range map[flow.Type]float32{
		flow.CU8: 0x1p-8, flow.I8: 0x1p-8, flow.U8: 0x1p-8, flow.I16: 0x1p-16, flow.CI16: 0x1p-16, flow.I32: 0x1p-21,
	} {
		edge, inf := 1+halfStep, float32(math.Inf(1))
		over := math.Nextafter32(edge, 2)
		singles := slices.Repeat([]float32{over, 0, edge, -over, -edge, float32(math.NaN()), inf, -1, -3e38, 1, 0.5}, 9)
		var doubles []float64
		var want uint64
		for n, x := range singles {
			doubles = append(doubles, float64(x))
			if x > edge || x < -edge {
				want++
			}
			for from, src := range map[flow.Type][]byte{
				flow.F32: flow.Cast[byte](singles[:n+1]), flow.F64: flow.Cast[byte](doubles),
			} {
				run, _ := Host(to, from)
				if got := run(make([]byte, (n+1)*to.Size()), src); got != want {
					t.Fatalf("%d of %s to %s: %d clipped, want %d", n+1, from, to, got, want)
				}
			}
		}
	}
}
