package waterfall

import "math"

// Rows is the most that a waterfall has, and columns likewise. Each is at least
// a pixel, so that no brief or narrow signal falls between two.
const (
	Rows    = 512
	columns = 1024
)

// History is the spectra so far. The zero History is empty.
type History struct {
	frames, perRow int
	// sum and peak have a value for each column. Where a column covers several
	// bins, it takes the strongest.
	sum, peak []float64
	rows      [][]float64 // sums of perRow frames, or fewer in the last
	bins      int
}

// Frames returns how many spectra have been added.
func (h *History) Frames() int { return h.frames }

// Add takes the next spectrum, which has as many bins as the others. A power
// that is not finite counts as 0.
func (h *History) Add(power []float32) {
	if h.frames == 0 {
		h.bins, h.perRow = len(power), 1
		width := (h.bins + h.perColumn() - 1) / h.perColumn()
		h.sum, h.peak = make([]float64, width), make([]float64, width)
	}
	if h.frames == Rows*h.perRow {
		h.halve()
	}
	if h.frames%h.perRow == 0 {
		h.rows = append(h.rows, make([]float64, len(h.sum)))
	}
	h.frames++
	row, span := h.rows[len(h.rows)-1], h.perColumn()
	for c := range row {
		var strongest float32
		for _, p := range power[c*span : min(len(power), (c+1)*span)] {
			if p > strongest && p <= math.MaxFloat32 {
				strongest = p
			}
		}
		p := float64(strongest)
		row[c], h.sum[c] = row[c]+p, h.sum[c]+p
		if p > h.peak[c] {
			h.peak[c] = p
		}
	}
}

// perColumn lets the one extra bin of a real signal's spectrum through.
func (h *History) perColumn() int { return max(1, (h.bins-1+columns-1)/columns) }

// halve makes room by joining each two rows.
func (h *History) halve() {
	for i := range Rows / 2 {
		first, second := h.rows[2*i], h.rows[2*i+1]
		for c := range first {
			first[c] += second[c]
		}
		h.rows[i] = first
	}
	h.rows, h.perRow = h.rows[:Rows/2], 2*h.perRow
}

// level returns the mean power of a cell in decibels.
func (h *History) level(row, column int) float64 {
	return decibels(h.rows[row][column] / float64(min(h.perRow, h.frames-row*h.perRow)))
}

// decibels has a floor, far below the rounding of any sample.
func decibels(power float64) float64 { return 10 * math.Log10(max(power, 1e-20)) }
