package burst

import (
	"math"
	"slices"
	"time"
)

const (
	// fewestCells keeps a click from counting as a burst.
	fewestCells = 4
	// fallCells is how many quiet cells in a row show that the noise has stepped down.
	fallCells = 16
	// silence stands for a noise power of zero.
	silence = 1e-15
)

// sizes are a search's settings, in items.
type sizes struct {
	cell         uint64 // over which power is averaged
	opening      uint64 // from which the noise is first measured
	window       uint64 // from which it is measured again while a burst is open
	gap, longest uint64
	ratio        float64 // of a burst's power to the noise's
}

func newSizes(rate float64, gap, longest time.Duration, decibels float64) sizes {
	cell := max(16, uint64(64e-6*rate))
	return sizes{
		cell: cell, opening: max(cell, uint64(min(0.25*rate, mostHeld))), ratio: math.Pow(10, decibels/10),
		window: 128 * cell, gap: max(cell, uint64(gap.Seconds()*rate)), longest: uint64(longest.Seconds() * rate),
	}
}

// finder follows the noise, cell by cell, and notes where the power leaves it.
type finder struct {
	next        uint64 // the index of the next cell
	noise       float64
	open        bool
	start, stop uint64 // of the open burst's loud cells
	loud        int
	checked     uint64 // where the open burst was last checked for being noise

	low    int // cells in a row that were far below the noise
	lowSum float64
}

// take takes a cell's power, and reports whether the open burst is complete.
func (f *finder) take(power float64, s sizes) bool {
	f.next += s.cell
	switch {
	case power > f.noise*s.ratio:
		if !f.open {
			f.open, f.start, f.checked, f.loud = true, f.next-s.cell, f.next, 0
		}
		f.stop = f.next
		f.loud++
	case !f.open:
		f.follow(power)
	}
	return f.open && (f.next-f.stop >= s.gap || f.next-f.start >= s.longest)
}

// follow takes the power of a cell between bursts.
func (f *finder) follow(power float64) {
	f.noise = max(f.noise+(power-f.noise)/256, silence)
	f.low, f.lowSum = f.low+1, f.lowSum+power
	switch {
	case power > f.noise/2:
		f.low, f.lowSum = 0, 0
	case f.low == fallCells:
		f.noise, f.low, f.lowSum = max(f.lowSum/fallCells, silence), 0, 0
	}
}

// restart searches again from the open burst's start, above a higher noise.
func (f *finder) restart(noise float64) { *f = finder{next: f.start, noise: noise} }

// gaussian reports whether the cells of x that are near the power floor hold
// noise. A transmitter's amplitude is steady or has two levels, while that of
// noise has Rayleigh's distribution, with the moments π/4 and 2.
func gaussian(x []complex64, floor float64, cell uint64) bool {
	var quiet []complex64
	var offset complex64 // of the receiver's converters
	for part := range slices.Chunk(x, int(cell)) {
		if meanPower(part) < 3*floor {
			quiet = append(quiet, part...)
		}
	}
	n := float64(len(quiet))
	for _, v := range quiet {
		offset += v
	}
	offset /= complex(float32(n), 0)
	var amplitude, square, fourth float64
	for _, v := range quiet {
		p := power(v - offset)
		amplitude, square, fourth = amplitude+math.Sqrt(p)/n, square+p/n, fourth+p*p/n
	}
	return square > floor/3 && math.Abs(amplitude*amplitude/square-math.Pi/4) < 0.04 && fourth > 1.75*square*square
}

func power(x complex64) float64 {
	re, im := float64(real(x)), float64(imag(x))
	return re*re + im*im
}

func meanPower(x []complex64) (sum float64) {
	for _, v := range x {
		sum += power(v)
	}
	return sum / float64(len(x))
}

// cellPowers returns the mean power of each cell, from the lowest.
func cellPowers(x []complex64, cell uint64) (powers []float64) {
	for part := range slices.Chunk(x, int(cell)) {
		powers = append(powers, meanPower(part))
	}
	slices.Sort(powers)
	return powers
}

// quietPower measures the noise among bursts that fill up to nine tenths of x:
// the mean of the cells that are near the quietest tenth.
func quietPower(x []complex64, cell uint64) float64 {
	powers := cellPowers(x, cell)
	n, _ := slices.BinarySearch(powers, 3*powers[len(powers)/10]+silence)
	return max(mean(powers[:n]), silence)
}

func mean(values []float64) (sum float64) {
	for _, v := range values {
		sum += v
	}
	return sum / float64(max(len(values), 1))
}
