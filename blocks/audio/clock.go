package audio

import (
	"math"
	"slices"

	"github.com/flowrun/flowrun/flow"
)

const (
	// One frame in slipFrames may be added or removed, which follows clocks 0.1% apart.
	slipFrames = 1000
	// shortestSlip is the fewest frames over which one is spread.
	shortestSlip = 16
	// A stream that has not filled the card for liveSeconds has a clock of its own.
	liveSeconds = 2
	// The card's level is averaged over levelSeconds, and may be tolerance off its target.
	levelSeconds = 2
	tolerance    = 0.1
)

// clock keeps a live stream a steady time ahead of the card, whose crystal is
// not the radio's. A stream that waits for the card, as a file does, is left alone.
type clock struct {
	rate, target float64 // frames a second, and frames ahead

	running  bool
	primed   int // frames written before the card runs
	unfilled int // frames since the card was last full
	live     bool
	excess   float64 // the average of the frames ahead, less target
	since    int     // frames since the last slip
}

// primes notes written frames, and reports whether the card should now start.
func (c *clock) primes(frames int) bool {
	if c.running {
		return false
	}
	c.primed += frames
	c.running = float64(c.primed) >= c.target
	return c.running
}

func (c *clock) full() { c.unfilled = 0 }

func (c *clock) stopped() { c.running, c.primed = false, 0 }

// slip returns the frames to add to the next ones: -1, 0 or 1. held is what the card holds.
func (c *clock) slip(frames, held int) int {
	c.unfilled, c.since = c.unfilled+frames, c.since+frames
	c.live = c.live || float64(c.unfilled) > liveSeconds*c.rate+2*c.target
	c.excess += (float64(held) - c.target - c.excess) * min(1, float64(frames)/(levelSeconds*c.rate))
	if !c.live || c.since < slipFrames || frames < shortestSlip || math.Abs(c.excess) < tolerance*c.target {
		return 0
	}
	c.since = 0
	return -int(math.Copysign(1, c.excess))
}

// stretch resamples frames of type t to have more of them, keeping the first and the last.
func stretch(t flow.Type, frames []byte, more int) []byte {
	switch n := channels(t); t.Part() {
	case flow.I8:
		return interpolate[int8](frames, n, more)
	case flow.U8:
		return interpolate[uint8](frames, n, more)
	case flow.I16:
		return interpolate[int16](frames, n, more)
	case flow.I32:
		return interpolate[int32](frames, n, more)
	case flow.F32:
		return interpolate[float32](frames, n, more)
	default:
		return interpolate[float64](frames, n, more)
	}
}

// interpolate uses a cubic through four frames, held within the range of the whole so that integers cannot wrap.
func interpolate[T int8 | uint8 | int16 | int32 | float32 | float64](frames []byte, channels, more int) []byte {
	in := flow.Cast[T](frames)
	out := make([]T, len(in)+more*channels)
	low, high := float64(slices.Min(in)), float64(slices.Max(in))
	last := len(in)/channels - 1
	for i := range out {
		at := float64(i/channels*last) / float64(last+more)
		first := min(max(int(at)-1, 0), last-3)
		x := at - float64(first)
		sum := 0.0
		for k, weight := range [4]float64{
			(x - 1) * (x - 2) * (x - 3) / -6, x * (x - 2) * (x - 3) / 2, x * (x - 1) * (x - 3) / -2, x * (x - 1) * (x - 2) / 6,
		} {
			sum += weight * float64(in[(first+k)*channels+i%channels])
		}
		out[i] = T(min(max(sum, low), high))
	}
	return flow.Cast[byte](out)
}
