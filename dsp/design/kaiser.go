package design

import "math"

// Kaiser's empirical formulas tie a filter's length, the width of its
// transition and its attenuation in dB: A = 2.285·2π·width·(count − 1) + 7.95.
const (
	kaiserSlope  = 2.285 * 2 * math.Pi
	kaiserOffset = 7.95
)

// KaiserCount returns the taps that a Kaiser window needs. It is a float so
// that a caller can refuse one that is too large for an int.
func KaiserCount(attenuation, transition float64) float64 {
	return math.Ceil((attenuation-kaiserOffset)/(kaiserSlope*transition) + 1)
}

// KaiserAttenuation returns what a Kaiser window of count taps can reach.
func KaiserAttenuation(count int, transition float64) float64 {
	return kaiserSlope*transition*float64(count-1) + kaiserOffset
}

// KaiserBeta returns the shape of the Kaiser window that has this attenuation.
func KaiserBeta(attenuation float64) float64 {
	switch {
	case attenuation > 50:
		return 0.1102 * (attenuation - 8.7)
	case attenuation > 21:
		return 0.5842*math.Pow(attenuation-21, 0.4) + 0.07886*(attenuation-21)
	}
	return 0
}
