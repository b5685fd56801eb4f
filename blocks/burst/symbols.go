package burst

import (
	"math"
	"slices"
)

// run is a stretch of items on one side of a threshold.
type run struct {
	start, length int
	high          bool
}

func span(runs []run) (start, length int) {
	last := runs[len(runs)-1]
	return runs[0].start, last.start + last.length - runs[0].start
}

// cutRuns cuts values where they cross zero and go on to pass margin.
func cutRuns(values []float64, margin float64) []run {
	runs, crossing := []run{{high: values[0] > 0}}, 0
	for n, v := range values {
		last := &runs[len(runs)-1]
		switch {
		case v > 0 == last.high:
			crossing = n + 1
		case math.Abs(v) > margin:
			last.length = crossing - last.start
			runs = append(runs, run{start: crossing, high: !last.high})
		}
	}
	runs[len(runs)-1].length = len(values) - runs[len(runs)-1].start
	return runs
}

// symbols are runs counted in a common unit.
type symbols struct {
	unit   float64 // items a symbol
	bits   []byte
	runs   int
	misfit float64 // the RMS distance of the runs from whole symbols: 0.29 by chance
}

// keepBeat reports whether the symbols are a sender's rather than noise's.
func (s symbols) keepBeat() bool { return s.misfit <= 0.18 && s.runs >= 8 }

// bestSymbols smooths more and more, since noise breaks runs up, and keeps the
// best fit from before smoothing starts to swallow symbols.
func bestSymbols(cut func(width int) []run, cell uint64) symbols {
	best := symbols{misfit: math.Inf(1)}
	for width := int(cell / 8); width <= int(4*cell) && best.misfit > 0.1; width *= 2 {
		if best.misfit < 0.18 && float64(width) > best.unit {
			break
		}
		if s := countSymbols(cut(width), width); s.misfit < best.misfit {
			best = s
		}
	}
	return best
}

// countSymbols takes as its unit the shortest length that runs often have.
func countSymbols(runs []run, width int) symbols {
	if len(runs) < 3 {
		return symbols{misfit: math.Inf(1)}
	}
	inner := runs[1 : len(runs)-1] // a transmitter's start and stop keep no beat
	lengths := make([]int, len(inner))
	for i, r := range inner {
		lengths[i] = r.length
	}
	slices.Sort(lengths)
	s := symbols{unit: float64(lengths[len(lengths)/10]), runs: len(runs)}

	// Filters and the threshold make high runs longer by what low ones lose.
	stretch := 0.0
	measure := func(r run) (length, sign float64) {
		if sign = -1; r.high {
			sign = 1
		}
		return float64(r.length) - sign*stretch, sign
	}
	for _, most := range []float64{1, 1, 2, 4, 8} { // a rough unit miscounts long runs
		var items, count, excess, used float64
		for _, r := range inner {
			length, sign := measure(r)
			if n := math.Round(length / s.unit); n >= 1 && n <= most {
				items, count, excess, used = items+length, count+n, excess+sign*(length-n*s.unit), used+1
			}
		}
		if used > 0 {
			s.unit, stretch = items/count, stretch+excess/used
		}
	}
	if s.unit < 3 || s.unit < float64(width) {
		return symbols{misfit: math.Inf(1)}
	}

	for i, r := range runs {
		length, sign := measure(r)
		n := max(math.Round(length/s.unit), 0)
		if i > 0 && i < len(runs)-1 {
			s.misfit += math.Pow(length/s.unit-max(n, 1), 2)
		}
		for range int(n) {
			s.bits = append(s.bits, byte(max(sign, 0)))
		}
	}
	s.misfit = math.Sqrt(s.misfit / float64(len(inner)))
	return s
}
