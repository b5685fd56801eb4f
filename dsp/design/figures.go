package design

import (
	"math"
	"slices"
)

// Figures is what a response shows of a filter. Gains are linear.
type Figures struct {
	Peak float64
	// Pass has the bands where the gain is over half the peak, and Power those
	// where the power is.
	Pass, Power []Band
	// Ripple is the highest gain over the lowest, between the first and last crest of a pass band.
	Ripple float64
	// Leak is the highest lobe outside the pass bands, or 0 if there is none.
	// Stop has the bands where the gain is no higher.
	Leak float64
	Stop []Band
}

// Measure reads the figures from gains at even steps from low to Nyquist, inclusive.
func Measure(gains []float64, low float64) Figures {
	f := Figures{Peak: slices.Max(gains), Ripple: 1}
	step, half := (Nyquist-low)/float64(len(gains)-1), f.Peak/2
	where := func(level float64, above bool) (bands []Band) {
		crossing := func(i int) float64 { // between gains i − 1 and i
			if i == 0 || i == len(gains) {
				return low + step*float64(max(0, i-1))
			}
			return low + step*(float64(i)-(gains[i]-level)/(gains[i]-gains[i-1]))
		}
		for _, r := range runs(gains, level, above) {
			bands = append(bands, Band{crossing(r[0]), crossing(r[1])})
		}
		return bands
	}
	for _, r := range runs(gains, half, true) {
		if top := withoutSlopes(gains, r, 1); len(top) > 0 {
			f.Ripple = max(f.Ripple, slices.Max(top)/slices.Min(top))
		}
	}
	for _, r := range runs(gains, half, false) {
		if floor := withoutSlopes(gains, r, -1); len(floor) > 1 {
			f.Leak = max(f.Leak, slices.Max(floor))
		}
	}
	f.Pass, f.Power = where(half, true), where(f.Peak/math.Sqrt2, true)
	if f.Leak > 0 {
		f.Stop = where(f.Leak, false)
	}
	return f
}

// runs returns the ranges of indices where the gain is above a level, or is not.
func runs(gains []float64, level float64, above bool) (list [][2]int) {
	for i, g := range gains {
		switch last := len(list) - 1; {
		case g > level != above:
		case last >= 0 && list[last][1] == i:
			list[last][1]++
		default:
			list = append(list, [2]int{i, i + 1})
		}
	}
	return list
}

// withoutSlopes returns a run without the transitions at its ends, along which
// the gain steadily rises (sign 1) or falls (−1) into it.
func withoutSlopes(gains []float64, run [2]int, sign float64) []float64 {
	from, to := run[0], run[1]
	for run[0] > 0 && from+1 < to && sign*(gains[from+1]-gains[from]) > 0 {
		from++
	}
	for run[1] < len(gains) && from+1 < to && sign*(gains[to-2]-gains[to-1]) > 0 {
		to--
	}
	return gains[from:to]
}
