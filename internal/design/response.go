package design

import (
	"math"
	"math/bits"
	"math/cmplx"

	"gonum.org/v1/gonum/dsp/fourier"
)

// Response returns a filter's gain at frequencies k/n from 0 up to 1, where
// the upper half stands for the negative ones. n is a power of two, with at
// least 16 points to each lobe. im may be nil.
func Response(re, im []float64) []float64 {
	spectrum := make([]complex128, max(1<<14, 16<<bits.Len(uint(len(re)-1))))
	for i, h := range re {
		spectrum[i] = complex(h, 0)
	}
	for i, h := range im {
		spectrum[i] += complex(0, h)
	}
	gains := make([]float64, len(spectrum))
	for k, z := range fourier.CoefficientsRadix2(spectrum) {
		gains[k] = cmplx.Abs(z)
	}
	return gains
}

// Transition returns the width from pass band to stop band of the filters
// that a window gives. The stop band starts where the gain has fallen to the
// height of the highest ripple.
func Transition(window []float64) float64 {
	const edge = Nyquist / 2
	gains := Response(Pass(window, Band{0, edge}), nil)
	above := gains[len(gains)/4 : len(gains)/2]
	null := 0
	for null+1 < len(above) && above[null+1] < above[null] {
		null++
	}
	ripple := 0.0
	for _, g := range above[null:] {
		ripple = math.Max(ripple, g)
	}
	stop := 0
	for above[stop] > ripple {
		stop++
	}
	return 2 * float64(stop) / float64(len(gains))
}
