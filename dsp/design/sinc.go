package design

import (
	"math"
	"math/cmplx"
)

// Nyquist is the highest frequency of a stream.
const Nyquist = 0.5

// Band is a range of frequencies.
type Band struct{ Low, High float64 }

// Pass returns the windowed ideal filter that passes the bands, with a tap for
// each value of the window. The gain is a half at each edge, and exactly 1 in
// the first band: at 0 or Nyquist if it reaches there, or else at its middle.
func Pass(window []float64, bands ...Band) []float64 {
	unity := (bands[0].Low + bands[0].High) / 2
	if bands[0].Low == 0 {
		unity = 0
	} else if bands[0].High == Nyquist {
		unity = Nyquist
	}
	taps, gain := make([]float64, len(window)), 0.0
	for i, w := range window {
		t := fromMiddle(i, len(taps))
		for _, b := range bands {
			taps[i] += w * 2 * (b.High*Sinc(2*b.High*t) - b.Low*Sinc(2*b.Low*t))
		}
		gain += taps[i] * math.Cos(2*math.Pi*unity*t)
	}
	return Scale(taps, 1/gain)
}

// PassComplex returns the filter that passes one band, which may lie on either
// side of 0, and not its mirror image.
func PassComplex(window []float64, b Band) (re, im []float64) {
	re, im = Pass(window, Band{0, (b.High - b.Low) / 2}), make([]float64, len(window))
	for i, h := range re {
		z := cmplx.Rect(h, math.Pi*(b.Low+b.High)*fromMiddle(i, len(re)))
		re[i], im[i] = real(z), imag(z)
	}
	return re, im
}

// Analytic returns the filter that keeps a real stream as the real part, and
// gives its Hilbert transform as the imaginary part. The window's length is odd.
func Analytic(window []float64) (re, im []float64) {
	re, im = make([]float64, len(window)), make([]float64, len(window))
	middle := len(window) / 2
	re[middle] = 1
	for i, w := range window {
		if t := i - middle; t%2 != 0 {
			im[i] = w * 2 / (math.Pi * float64(t))
		}
	}
	return re, im
}

// Scale multiplies the taps by gain, in place, and returns them.
func Scale(taps []float64, gain float64) []float64 {
	for i := range taps {
		taps[i] *= gain
	}
	return taps
}

func fromMiddle(i, count int) float64 { return float64(i) - float64(count-1)/2 }

// Sinc returns sin(πx)/(πx), which is 1 at 0.
func Sinc(x float64) float64 {
	if x == 0 {
		return 1
	}
	return math.Sin(math.Pi*x) / (math.Pi * x)
}
