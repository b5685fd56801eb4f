package fft

import (
	"math/bits"
	"slices"

	"github.com/flowrun/flowrun/kernel"
)

// limits is what a transform may use of a device, and what suits it.
type limits struct {
	group int // work-items in a group
	local int // elements in its local memory
	units int // compute units
	radix int // the largest that one work-item transforms
	// serial makes a group one work-item, with a column in each lane of its vectors.
	serial bool
	// narrow says that the output is stored as float32, so neighbours fill half as much of a cache line.
	narrow bool
	// interleaved says that neighbouring work-items should load neighbouring frames.
	interleaved bool
}

const (
	elementBytes  = 8
	serialColumns = 8  // in a float16
	deepestFold   = 16 // rows of taps that a work-item keeps in registers
	mostPairs     = 12 // of outputs that a work-item sums for a large prime
)

func limitsOf(device kernel.Limits) limits {
	if device.CPU { // barriers are dear there, and registers few
		return limits{serial: true, local: min(2*serialColumns*1024, device.Local/elementBytes), radix: 4}
	}
	return limits{group: device.Group, local: max(device.Local, device.MostLocal) / elementBytes, units: device.Units, radix: 32}
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }

// floorPower returns the largest power of two up to n, or 1.
func floorPower(n int) int { return 1 << (bits.Len(uint(max(1, n))) - 1) }

// evenly splits n into the fewest runs of at most so many, and returns the longest.
func evenly(n, most int) int { return ceilDiv(n, ceilDiv(n, most)) }

// Rows returns the fewest rows of weights that hold some taps and suit a device.
func Rows(taps, size int) int {
	rows := ceilDiv(taps, size)
	depth := evenly(rows, deepestFold)
	return ceilDiv(rows, depth) * depth
}

// direct reports whether a size needs no convolution.
func (l limits) direct(size int) bool {
	largest := 127 // prime factor, whose pass takes a time in proportion to it
	if l.serial {
		largest = 13
	} else if size > tileElements { // a long convolution is slow
		largest = 199
	}
	return !slices.ContainsFunc(primes(size), func(p int) bool {
		return p > largest || l.parts(p) > 1 && (l.parts(p) > l.group || p > l.local)
	})
}

// parts returns how many work-items share each butterfly of a radix.
func (l limits) parts(radix int) int {
	if l.serial || radix <= l.radix {
		return 1
	}
	return ceilDiv(radix/2, mostPairs)
}

// columns returns how many of a length fit in local memory, with some room for gaps.
func (l limits) columns(length int) int { return l.local * 31 / 32 / length }

// alone reports whether a group of so many elements has a compute unit to itself.
func (l limits) alone(elements int) bool { return 2*elements > l.local }

// run returns how many frames a work-item folds at once into local memory, or 0
// if too few fit. The more there are, the fewer times each element is loaded.
func (l limits) run(size int) int {
	switch {
	case !l.direct(size) || l.columns(size) < 8:
		return 0
	case l.columns(size) >= 16 && 16*size <= 2*tileElements:
		return 16
	}
	return 8
}
