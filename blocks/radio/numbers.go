package radio

import "math"

// piece is how many elements go through several loops while in the first cache.
const piece = 1024

func finite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }

func power(z complex128) float64 { return real(z)*real(z) + imag(z)*imag(z) }

// phaseOf returns finite turns in units of 2^-64 turn, which wrap as phases do.
func phaseOf(turns float64) uint64 { return uint64(int64((turns-math.RoundToEven(turns))*0x1p63)) << 1 }

// phasor returns e^(2πi·phase/2^64) to 5e-8, several times faster than
// math.Sincos. It is phasor.cl's method, with its coefficients.
func phasor(phase uint64) complex128 {
	halves := float64(int64(phase<<1)) * 0x1p-64
	s, sign := halves*halves, float64(int64(phase+1<<62)>>63|1)
	cosine := (((0.2196896111*s-1.3318765681)*s+4.0584113529)*s-4.9347928306)*s + 0.9999999532
	sine := (((0.0776576603*s-0.5982912856)*s+2.5500775232)*s-5.1677100835)*s + 3.1415926401
	return complex(sign*cosine, sign*halves*sine)
}

// loopGains returns the proportional and integral gains of a second-order loop
// with a damping of 1/√2, whose detector has a gain of 1 and whose one-sided
// noise bandwidth is this share of its rate.
func loopGains(bandwidth float64) (proportional, integral float64) {
	const damping = 1 / math.Sqrt2
	theta := bandwidth / (damping + 1/(4*damping))
	d := 1 + 2*damping*theta + theta*theta
	return 4 * damping * theta / d, 4 * theta * theta / d
}

// limit is min and max for numbers that are not NaN, which is faster.
func limit(x, bound float64) float64 {
	if x > bound {
		return bound
	} else if x < -bound {
		return -bound
	}
	return x
}

func bit(b bool) uint8 {
	if b {
		return 1
	}
	return 0
}
