package fft

import (
	"math"
	"slices"

	"github.com/flowrun/flowrun/dsp/internal/cost"
)

const (
	tileElements = 2048    // that a group should hold, where columns are short
	banks        = 16      // of local memory, in elements
	registers    = 1 << 16 // of a compute unit
	cacheLine    = 16      // elements
	sector       = 4       // elements that global memory reads or writes together
)

// layout is how a stage's columns are dealt to work-items and local memory.
type layout struct {
	size, length, done     int // see stage.cl
	passes                 []columnPass
	group, columns, slices int
	run                    int // frames that a work-item folds into local memory, if any
	strip                  int // see load_index
	// Columns are pitch apart, and have a gap after each span elements.
	span, gap, pitch int
}

// columnPass is a step of a column's transform: see group.cl.
type columnPass struct {
	radix, before, after int
	across               bool
}

// storesAcross reports whether neighbouring columns are neighbours in the output.
func (y *layout) storesAcross() bool { return y.done > 1 || y.strip > 1 }

// stride returns how far apart the elements of a butterfly are in local memory.
func (y *layout) stride(p columnPass) int {
	if p.before == 1 && p.radix > 1 {
		return p.after + y.gap
	}
	return p.after
}

// room returns the elements of local memory.
func (y *layout) room() int {
	if len(y.passes) == 1 && y.run == 0 {
		return 1
	}
	return y.columns * y.pitch
}

// layouts lays out the stages of a transform. If run is not 0, there is one, and it folds.
func (l limits) layouts(size, run int) (all []layout) {
	lengths, done, strip := l.lengths(size), 1, 1
	if !l.serial && len(lengths) == 2 && l.columns(lengths[0]) < 16 && lengths[0]%sector == 0 {
		strip = sector
	}
	for _, length := range lengths {
		y := layout{size: size, length: length, done: done, run: run, strip: strip, group: 1, columns: serialColumns, slices: 1}
		if l.serial {
			y.setPasses(serialRadices(length))
		} else {
			_, y.slices = l.slicing(length)
			y.setPasses(l.radices(&y))
			y.passes[0].across = y.passes[0].across || l.interleaved
			y.columns = l.columnsOf(&y)
			y.group = l.groupOf(&y)
			y.spread(l.local)
		}
		all, done = append(all, y), done*length
	}
	return all
}

func (y *layout) setPasses(radices []int) {
	before := 1
	for i, radix := range radices {
		across := y.size > y.length && (y.storesAcross() || i < len(radices)-1 || i == 0)
		y.passes = append(y.passes, columnPass{radix, max(1, before/y.slices), y.length / before / radix, across})
		if before == 1 {
			y.span = y.length / radix
		}
		before *= radix
	}
}

func (y *layout) widest() int {
	return slices.MaxFunc(y.passes, func(a, b columnPass) int { return a.radix - b.radix }).radix
}

func (l limits) columnsOf(y *layout) int {
	tile := tileElements
	if l.parts(y.widest()) > 1 {
		tile *= 2
	}
	columns := max(1, min(tile, l.local/2)/y.length)
	switch {
	case y.size > y.length:
		neighbours := cacheLine
		if l.narrow && y.done*y.length == y.size || y.size/y.length%sector != 0 || y.done > 1 && y.done%sector != 0 {
			neighbours *= 2 // half as wide, or else with part of a sector at each end
		}
		return floorPower(min(max(columns, neighbours), l.columns(y.length)))
	case l.interleaved:
		return floorPower(min(max(columns, 2*sector), l.columns(y.length)))
	case y.run > 0:
		return max(1, columns/y.run) * y.run
	}
	return columns
}

// elements returns how many a group holds.
func (y *layout) elements() int { return y.columns * y.length / y.slices }

// largestGroup returns the most work-items that have enough to do, and enough registers.
func (l limits) largestGroup(y *layout) int {
	each, needed := 7, min(128, 2*y.widest()+22) // elements and registers for a work-item
	if y.run > 0 {
		each = 16
	}
	if y.slices > 1 {
		needed += 24
	}
	most := min(l.group, registers/needed/(4*cost.Warp)*(4*cost.Warp), ceilDiv(y.elements(), each*cost.Warp)*cost.Warp)
	if y.size > y.length || y.run > 0 || l.alone(y.elements()) || l.parts(y.widest()) > 1 {
		return most
	}
	// Two or three groups should fit the registers, so that one loads while another computes.
	if y.widest() > 16 {
		return min(most, 8*cost.Warp)
	}
	return min(most, 12*cost.Warp)
}

// groupOf returns the group size in which the passes leave the fewest work-items
// idle. It leans to the larger, and more so if it has a compute unit to itself.
func (l limits) groupOf(y *layout) (best int) {
	most, weight := l.largestGroup(y), 0.75
	if l.alone(y.elements()) {
		weight /= 2
	}
	least := math.Inf(1)
	for group := most; group >= max(most/8, l.parts(y.widest())); group -= cost.Warp {
		time := 0
		for _, p := range y.passes {
			rounds := ceilDiv(y.columns*p.before*p.after, max(1, group/l.parts(p.radix)))
			time += rounds * p.radix
		}
		if price := float64(time) * math.Pow(float64(group), weight); price <= least {
			best, least = group, price
		}
	}
	return best
}

// spread chooses the gaps that give the fewest conflicts between banks.
func (y *layout) spread(local int) {
	length := y.length / y.slices
	y.pitch = length
	best, least := *y, y.conflicts()
	most := min(local, y.columns*length+max(y.columns*length/4, 256))
	for y.gap = range banks {
		for extra := range banks {
			y.pitch = length + length/y.span*y.gap + extra
			if y.columns*y.pitch > most {
				break
			}
			if n := y.conflicts(); n < least-least/16 {
				best, least = *y, n
			}
		}
	}
	*y = best
}

// conflicts returns the cycles in which local memory serves the first work-items of each pass.
func (y *layout) conflicts() (cycles int) {
	for i, p := range y.passes {
		for from := 0; from < 8*banks; from += banks {
			var uses [banks]int
			for b := from; b < min(from+banks, y.columns*p.before*p.after); b++ {
				uses[y.start(i, b)%banks]++
			}
			cycles += slices.Max(uses[:])
		}
	}
	return cycles
}

// start returns where butterfly b of a pass starts in local memory, as LOCATE and START do.
func (y *layout) start(pass, b int) int {
	p := y.passes[pass]
	own, rest := b/(p.before*p.after), b%(p.before*p.after)
	if p.across {
		own, rest = b%y.columns, b/y.columns
	}
	k, n := rest%p.before, rest/p.before
	at := own*y.pitch + n + n/y.span*y.gap
	for i, earlier := range y.passes[:pass] {
		at += k % y.passes[i+1].before / earlier.before * y.stride(earlier)
	}
	return at
}
