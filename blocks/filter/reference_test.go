package filter

import (
	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/flow/flowtest"
)

const tolerance = 1e-5

type item interface{ float32 | complex64 }

func widen[T item](items []T) []complex128 {
	wide := make([]complex128, len(items))
	for i, x := range items {
		switch x := any(x).(type) {
		case float32:
			wide[i] = complex(float64(x), 0)
		case complex64:
			wide[i] = complex128(x)
		}
	}
	return wide
}

func narrow[T item](wide []complex128) []T {
	items := make([]T, len(wide))
	for i, z := range wide {
		switch p := any(&items[i]).(type) {
		case *float32:
			*p = float32(real(z))
		case *complex64:
			*p = complex64(z)
		}
	}
	return items
}

// upFilterDown is the definition, for the input padded to whole steps.
func upFilterDown(h, x []complex128, up, down int) []complex128 {
	n := len(x)
	for n*up%down != 0 {
		n++
	}
	y := make([]complex128, n*up/down)
	for k := range y {
		for j := k * down % up; j < len(h) && j <= k*down; j += up {
			if i := (k*down - j) / up; i < len(x) {
				y[k] += h[j] * x[i]
			}
		}
	}
	return y
}

func randomTaps(count int, isComplex bool) (Taps, []complex128) {
	if isComplex {
		h := widen(flowtest.Noise[complex64](count, 7))
		return Taps{Complex: h}, h
	}
	h := flowtest.Noise[float32](count, 7)
	taps := Taps{}
	for _, v := range h {
		taps.Real = append(taps.Real, float64(v))
	}
	return taps, widen(h)
}

func firCase[I, O item](x []I, count int, complexTaps bool, up, down int) flowtest.Case[I, O] {
	taps, h := randomTaps(count, complexTaps)
	return flowtest.Case[I, O]{
		New: func() flow.Block { return &FIR{Taps: taps, Interpolate: up, Decimate: down} },
		In:  [][]I{x}, Want: [][]O{narrow[O](upFilterDown(h, widen(x), up, down))}, Tolerance: tolerance,
	}
}
