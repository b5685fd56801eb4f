package design

import "math"

// Fraction returns up/down in lowest terms where that equals ratio, to within
// the rounding of a quotient, and up is at most most.
func Fraction(ratio float64, most int) (up, down int, ok bool) {
	for up = 1; up <= most; up++ {
		exact := float64(up) / ratio
		if whole := math.Round(exact); whole <= math.MaxInt32 && math.Abs(exact-whole) <= 1e-14*whole {
			return up, int(whole), true
		}
	}
	return 0, 0, false
}
