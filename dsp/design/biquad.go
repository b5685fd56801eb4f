package design

import (
	"math"
	"math/cmplx"
)

// Biquad is y[n] = B0·x[n] + B1·x[n−1] + B2·x[n−2] − A1·y[n−1] − A2·y[n−2].
type Biquad struct{ B0, B1, B2, A1, A2 float64 }

// Grows reports whether a pole lies outside the unit circle.
func (q Biquad) Grows() bool { return !(math.Abs(q.A2) <= 1 && math.Abs(q.A1) <= 1+q.A2) }

// At returns the response at a frequency.
func (q Biquad) At(frequency float64) complex128 {
	z := cmplx.Rect(1, -2*math.Pi*frequency)
	return (complex(q.B0, 0) + z*(complex(q.B1, 0)+z*complex(q.B2, 0))) / (1 + z*(complex(q.A1, 0)+z*complex(q.A2, 0)))
}

// Butterworth returns a low or high pass that is 3 dB down at the cutoff, by
// the bilinear transform. The sharpest section comes last.
func Butterworth(order int, cutoff float64, high bool) (sections []Biquad) {
	k := math.Tan(math.Pi * cutoff)
	gain, sign := k, 1.0 // for each zero, which is at z = −sign
	if high {
		gain, sign = 1, -1
	}
	if order%2 == 1 {
		sections = append(sections, Biquad{B0: gain / (1 + k), B1: sign * gain / (1 + k), A1: (k - 1) / (1 + k)})
	}
	for pair := order/2 - 1; pair >= 0; pair-- {
		damping := 2 * math.Sin(math.Pi*float64(2*pair+1)/float64(2*order))
		a0 := 1 + damping*k + k*k
		b := gain * gain / a0
		sections = append(sections, Biquad{b, 2 * sign * b, b, 2 * (k*k - 1) / a0, (1 - damping*k + k*k) / a0})
	}
	return sections
}

// Notch returns the section that stops a frequency, and is 3 dB down at two
// that are width apart.
func Notch(frequency, width float64) Biquad {
	g := 1 / (1 + math.Tan(math.Pi*width))
	b1 := -2 * g * math.Cos(2*math.Pi*frequency)
	return Biquad{g, b1, g, b1, 2*g - 1}
}

// Peak returns the section that passes what [Notch] stops.
func Peak(frequency, width float64) Biquad {
	n := Notch(frequency, width)
	return Biquad{1 - n.B0, 0, n.B0 - 1, n.A1, n.A2}
}

// Deemphasis returns the section that follows the analogue 1/(1 + s·tau), with
// tau in items. It has that filter's pole, and a zero that makes the gains
// agree at 0.3 of the rate. The bilinear transform would lose 3 dB too much there.
func Deemphasis(tau float64) Biquad {
	const w = 2 * math.Pi * 0.3
	p := math.Exp(-1 / tau)
	wanted := (1 - 2*p*math.Cos(w) + p*p) / ((1 - p) * (1 - p) * (1 + w*w*tau*tau)) // of the zero, in power
	// |1 + c/z|²/(1 + c)² = 1 − 2k·(1 − cos w), where k = c/(1 + c)².
	k := (1 - wanted) / (2 * (1 - math.Cos(w)))
	c := 2 * k / (1 - 2*k + math.Sqrt(1-4*k))
	return Biquad{B0: (1 - p) / (1 + c), B1: c * (1 - p) / (1 + c), A1: -p}
}

// Inverse returns the section that undoes q.
func (q Biquad) Inverse() Biquad {
	return Biquad{1 / q.B0, q.A1 / q.B0, q.A2 / q.B0, q.B1 / q.B0, q.B2 / q.B0}
}
