package packet

import "math"

// tame keeps a NaN or a wild value from lodging in a running sum, and silence
// from decaying into denormal numbers, which are slow.
func tame(x float32) float64 {
	if x > -1e6 && x < 1e6 {
		return float64(x) + 1e-30
	}
	return 0
}

// smoother is a low-pass filter of two moving sums, one after the other.
type smoother [2]struct {
	ring []float64
	at   int
	sum  float64
}

// newSmoother takes the lengths of the sums, in items.
func newSmoother(first, second float64) (s smoother) {
	s[0].ring = make([]float64, max(1, int(math.Round(first))))
	s[1].ring = make([]float64, max(1, int(math.Round(second))))
	return s
}

func (s *smoother) next(x float64) float64 {
	for i := range s {
		m := &s[i]
		m.sum += x - m.ring[m.at]
		m.ring[m.at] = x
		if m.at++; m.at == len(m.ring) {
			m.at = 0
		}
		x = m.sum
	}
	return x
}

// clock finds the middle of each bit of a signal that crosses zero between
// bits. Unlike symbol_sync it is cheap enough to run many side by side, and
// takes its gain from the decoder, which knows when it is inside a message.
type clock struct {
	step  float64 // bits an item
	phase float64 // 0 in the middle of a bit, and ½ at its edge
	last  float64
}

// next takes an item and returns the level of a bit, if its middle has just
// passed. A crossing removes the share pull of the timing error.
func (c *clock) next(x, pull float64) (level float64, ok bool) {
	c.phase += c.step
	if (x > 0) != (c.last > 0) {
		if at := c.phase - c.step*x/(x-c.last); at < 1 {
			c.phase -= pull * (at - 0.5)
		} else {
			c.phase -= pull * (at - 1.5)
		}
	}
	if ok = c.phase >= 1; ok {
		c.phase--
		level = x - (x-c.last)*min(c.phase/c.step, 1)
	}
	c.last = x
	return level, ok
}
