package burst

import (
	"fmt"
	"math"
	"math/cmplx"
	"slices"
)

// reading is what a burst holds. Lengths are in items.
type reading struct {
	kind          string
	start, length int
	offset        float64 // of the carrier, or midway between the tones, in radians an item
	level         float64 // above the noise, in decibels
	symbols
}

func (r reading) describe(rate float64) string {
	text := fmt.Sprintf("%s %.2fms %+.1fkHz %.0fdB", r.kind, 1e3*float64(r.length)/rate, r.offset*rate/(2e3*math.Pi), r.level)
	if len(r.bits) == 0 {
		return text
	}
	packed := make([]byte, (len(r.bits)+7)/8)
	for i, bit := range r.bits {
		packed[i/8] |= bit << (7 - i%8)
	}
	return fmt.Sprintf("%s %.1fus {%d}%x", text, 1e6*r.unit/rate, len(r.bits), packed)
}

// read looks for symbols in a burst's amplitude, and if that is steady, in its frequency.
func read(x []complex64, noise float64, s sizes) reading {
	powers := cellPowers(x, s.cell)
	quiet, _ := slices.BinarySearch(powers, noise*s.ratio)
	high := powers[min((quiet+2*len(powers))/3, len(powers)-1)]
	half := (math.Sqrt(high) + math.Sqrt(noise)) / 2
	r := reading{kind: "carrier", length: len(x), level: 10 * math.Log10(max(high, noise)/noise)}

	amplitude := make([]float64, len(x))
	for n, v := range x {
		amplitude[n] = math.Sqrt(power(v)) - half
	}
	margin := (math.Sqrt(high) - half) / 4
	pulses := func(width int) []run {
		runs := cutRuns(smooth(amplitude, width), margin)
		if len(runs) > 0 && !runs[0].high {
			runs = runs[1:]
		}
		if len(runs) > 0 && !runs[len(runs)-1].high {
			runs = runs[:len(runs)-1]
		}
		return runs
	}
	runs, on := pulses(int(s.cell/2)), 0
	if len(runs) == 0 {
		return r
	}
	for _, p := range runs {
		if p.high {
			on += p.length
		}
	}
	r.start, r.length = span(runs)

	steps := make([]complex128, r.length) // each has the frequency as its angle
	var sum complex128
	for n := 1; n < r.length; n++ {
		steps[n] = complex128(x[r.start+n]) * cmplx.Conj(complex128(x[r.start+n-1]))
		sum += steps[n]
	}
	r.offset = cmplx.Phase(sum)

	if len(runs) > 2 && on < r.length*9/10 {
		r.kind, r.symbols = "OOK", bestSymbols(pulses, s.cell)
	} else if middle, tones := twoTones(steps, r.offset, s.cell); len(tones.bits) > 0 {
		r.kind, r.offset, r.symbols = "FSK", middle, tones
	}
	return r
}

// twoTones reads steps as FSK around the frequency centre. It gives no bits if
// the changes of frequency keep no beat, as those of noise on a carrier do not.
func twoTones(steps []complex128, centre float64, cell uint64) (middle float64, found symbols) {
	back := cmplx.Rect(1, -centre)
	frequency := make([]float64, len(steps))
	for n, step := range steps[1:] {
		frequency[n+1] = cmplx.Phase(step * back)
	}
	found = bestSymbols(func(width int) []run {
		f := smooth(frequency, width)
		var shift float64
		middle, shift = split(f)
		for n := range f {
			f[n] -= middle
		}
		return cutRuns(f, shift/8)
	}, cell)
	if !found.keepBeat() {
		return 0, symbols{}
	}
	return centre + middle, found
}

// split returns the point midway between two clusters of values, and their distance.
func split(values []float64) (middle, distance float64) {
	middle = mean(values)
	for range 6 {
		var sum, count [2]float64
		for _, v := range values {
			side := 0
			if v > middle {
				side = 1
			}
			sum[side] += v
			count[side]++
		}
		low, high := sum[0]/max(count[0], 1), sum[1]/max(count[1], 1)
		middle, distance = (low+high)/2, high-low
	}
	return middle, distance
}

// smooth returns the mean of the width values around each, so edges stay in place.
func smooth(values []float64, width int) []float64 {
	means := make([]float64, len(values))
	var sum float64
	from, to := 0, 0
	for n := range means {
		for ; to < min(n+(width+1)/2, len(values)); to++ {
			sum += values[to]
		}
		for ; from < n-width/2; from++ {
			sum -= values[from]
		}
		means[n] = sum / float64(to-from)
	}
	return means
}
