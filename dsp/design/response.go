package design

import (
	"math/bits"
	"math/cmplx"

	"gonum.org/v1/gonum/dsp/fourier"
)

// Response returns a filter's gains at even steps from low to Nyquist,
// inclusive, with at least 16 to each lobe. low is 0 for real taps, whose im is
// nil, and −Nyquist for complex ones.
func Response(re, im []float64) (gains []float64, low float64) {
	spectrum := make([]complex128, max(1<<14, 16<<bits.Len(uint(len(re)-1))))
	for i, h := range re {
		spectrum[i] = complex(h, 0)
	}
	for i, h := range im {
		spectrum[i] += complex(0, h)
	}
	spectrum = fourier.CoefficientsRadix2(spectrum)
	n, first := len(spectrum), 0
	if im != nil {
		first, low = -n/2, -Nyquist
	}
	for k := first; k <= n/2; k++ {
		gains = append(gains, cmplx.Abs(spectrum[(k+n)%n]))
	}
	return gains, low
}

// Transition returns the width from pass band to stop band of the filters
// that a window gives.
func Transition(window []float64) float64 {
	const edge = Nyquist / 2
	gains, low := Response(Pass(window, Band{0, edge}), nil)
	return 2 * (Measure(gains, low).Stop[0].Low - edge)
}
