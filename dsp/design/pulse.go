package design

import "math"

// RootRaisedCosine returns the pulse for a symbol rate, with a gain of 1 at 0.
// Its band ends at (1 + rolloff)·symbolRate/2.
func RootRaisedCosine(count int, symbolRate, rolloff float64) []float64 {
	return pulse(count, symbolRate, func(t float64) float64 {
		x := 4 * rolloff * t
		switch {
		case t == 0:
			return 1 - rolloff + 4*rolloff/math.Pi
		case math.Abs(1-x*x) < 1e-8: // the limit of 0/0
			sin, cos := math.Sincos(math.Pi / (4 * rolloff))
			return rolloff / math.Sqrt2 * ((1+2/math.Pi)*sin + (1-2/math.Pi)*cos)
		}
		return (math.Sin(math.Pi*t*(1-rolloff)) + x*math.Cos(math.Pi*t*(1+rolloff))) / (math.Pi * t * (1 - x*x))
	})
}

// Gaussian returns the pulse whose gain is 1 at 0, and −3 dB at bt·symbolRate.
func Gaussian(count int, symbolRate, bt float64) []float64 {
	sigma := math.Sqrt(math.Ln2) / (2 * math.Pi * bt)
	return pulse(count, symbolRate, func(t float64) float64 { return math.Exp(-t * t / (2 * sigma * sigma)) })
}

// pulse samples a shape whose time is in symbols.
func pulse(count int, symbolRate float64, shape func(t float64) float64) []float64 {
	taps, sum := make([]float64, count), 0.0
	for i := range taps {
		taps[i] = shape(fromMiddle(i, count) * symbolRate)
		sum += taps[i]
	}
	return Scale(taps, 1/sum)
}
