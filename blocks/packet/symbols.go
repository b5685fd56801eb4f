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
// locks within a few flags. Its loop is wide until the crossings keep a beat.
type clock struct {
	step   float64 // bits an item, at the stated baud rate
	drift  float64 // by how much of itself the sender is faster
	phase  float64 // 0 in the middle of a bit, and ½ at its edge
	last   float64
	jitter float64 // the mean size of the timing errors, in bits: ¼ in noise
	beat   float64 // crossings for which the jitter has been low
	locked bool    // the decoder knows that there is a signal, whatever the jitter
}

const mostDrift = 0.05

// next takes an item and returns the level of a bit, if its middle has just passed.
func (c *clock) next(x float64) (level float64, ok bool) {
	step := c.step * (1 + c.drift)
	c.phase += step
	if (x > 0) != (c.last > 0) {
		at := c.phase - step*x/(x-c.last)
		c.steer(at - math.Floor(at) - 0.5)
	}
	ok = c.phase >= 1
	if ok {
		c.phase--
		level = x - (x-c.last)*min(c.phase/step, 1)
	}
	c.last = x
	return level, ok
}

// steer learns from a crossing that came late by a share of a bit.
func (c *clock) steer(late float64) {
	c.jitter += (math.Abs(late) - c.jitter) / 12
	c.beat++
	if c.jitter > 0.19 && !c.locked {
		c.beat = 0
		c.drift *= 0.97 // or noise takes it on a random walk
	}
	pull := max(0.4/(1+c.beat/12), 0.06)
	c.phase -= pull * late
	c.drift = max(-mostDrift, min(c.drift-pull*pull/10*late, mostDrift))
}

// baseline follows the middle between a signal's two levels, which a tuning
// error moves and AC coupling makes droop. It learns from each decided bit, so
// a long run of one bit does not mislead it as it would a mean.
type baseline struct {
	droop  float64 // the share of a level that is expected to decay in one bit
	gain   float64 // for the rest: a higher one follows more, and lets in more noise
	middle float64
	misfit float64 // the mean square of the levels' distances from what it expected

	last           float64
	squares, cubes float64 // means of the steps from bit to bit
}

// learn takes a bit's level, measured from the middle.
func (b *baseline) learn(level float64) {
	step := math.Abs(b.middle + level - (1-b.droop)*b.last)
	b.last = b.middle + level
	b.squares += (step*step + 1e-60 - b.squares) / 24
	b.cubes += (step*step*step + 1e-90 - b.cubes) / 24
	// The large steps are those between the levels, wherever the middle is.
	ideal := math.Copysign(b.cubes/b.squares/2, level)
	b.misfit += ((level-ideal)*(level-ideal) - b.misfit) / 48
	b.middle += b.gain*(level-ideal) - b.droop*(b.middle+ideal)
}
