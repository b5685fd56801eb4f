package burst

import (
	"math"
	"slices"
	"time"
)

const (
	// fewestCells keeps a click from counting as a burst.
	fewestCells = 4
	// silence stands for a noise power of zero.
	silence = 1e-15
)

// sizes are a search's settings, in items.
type sizes struct {
	cell         uint64 // over which power is averaged
	opening      uint64 // from which the noise is first measured
	gap, longest uint64
	ratio        float64 // of a burst's power to the noise's
}

func newSizes(rate float64, gap, longest time.Duration, decibels float64) sizes {
	cell := max(16, uint64(64e-6*rate))
	return sizes{
		cell: cell, opening: max(cell, uint64(min(0.25*rate, mostHeld))), ratio: math.Pow(10, decibels/10),
		gap: max(cell, uint64(gap.Seconds()*rate)), longest: uint64(longest.Seconds() * rate),
	}
}

// finder follows the noise, cell by cell, and notes where the power leaves it.
type finder struct {
	next        uint64 // the index of the next cell
	noise       float64
	open        bool
	start, stop uint64 // of the open burst's loud cells
	loud        int
}

// take takes a cell's power, and reports whether the open burst is complete.
func (f *finder) take(power float64, s sizes) bool {
	f.next += s.cell
	switch {
	case power > f.noise*s.ratio:
		if !f.open {
			f.open, f.start, f.loud = true, f.next-s.cell, 0
		}
		f.stop = f.next
		f.loud++
	case !f.open:
		f.noise = max(f.noise+(power-f.noise)/256, silence)
	}
	return f.open && (f.next-f.stop >= s.gap || f.next-f.start >= s.longest)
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
