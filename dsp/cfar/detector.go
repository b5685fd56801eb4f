package cfar

import (
	"cmp"
	"math"
	"math/bits"
	"slices"

	"github.com/flowrun/flowrun/dsp/simd"
	"github.com/flowrun/flowrun/flow"
)

// Detection is a cell that exceeds its threshold.
type Detection struct {
	Cell         int     // counted from the first of the call or launch
	Power, Noise float32 // its own, and the mean of its training cells
}

// Detector is a [Spec] made ready to run.
type Detector struct {
	Spec
	factors []float32

	power []float32
	// For each cell of the call, the sums along its row of the training cells beside it, and of all within reach.
	beside, whole []float32
	lanes         []*lane
	sum, test     func(lane, from, to int)
	found         []Detection
}

// lane is the memory of one core.
type lane struct {
	padded, windows  []float32
	doubled          [2][]float32
	noise, threshold []float32
	factors          []float32 // for each element of a row that has these
	rows             [2]int    // rows within reach, and within the guard
	found            []Detection
}

// New returns a detector.
func New(s Spec) *Detector {
	s.Elements, s.Rows = s.Elements.clipped(), s.Rows.clipped()
	d := &Detector{Spec: s, factors: s.factors()}
	d.sum, d.test = d.sumRows, d.testBands
	return d
}

// Cost estimates the nanoseconds of a map on one core.
func (d *Detector) Cost() float64 {
	passes := float64(2*bits.Len(uint(d.Elements.reach())) + min(2*d.Rows.reach(), 16))
	return float64(d.Rows.Len) * (40 + 5*passes + float64(d.Elements.Len)*(0.7+0.08*passes))
}

// Find returns the detections in whole maps, in order. They last until the next call.
func (d *Detector) Find(env *flow.Env, power []float32) []Detection {
	n, padded := d.Elements.Len, d.Elements.Len+2*d.Elements.reach()
	for len(d.lanes) < env.Lanes {
		d.lanes = append(d.lanes, &lane{
			padded: make([]float32, padded), windows: make([]float32, padded),
			doubled: [2][]float32{make([]float32, padded), make([]float32, padded)},
			noise:   make([]float32, d.band()*n), threshold: make([]float32, n), factors: make([]float32, n),
		})
	}
	d.power, d.found = power, d.found[:0]
	if !d.flat() {
		d.beside = slices.Grow(d.beside[:0], len(power))[:len(power)]
		if d.Rows.Train > 0 {
			d.whole = slices.Grow(d.whole[:0], len(power))[:len(power)]
		}
		env.Spread(len(power)/n, d.sum)
	}
	env.Spread(len(power)/n/d.Rows.Len*ceilDiv(d.Rows.Len, d.band()), d.test)
	for _, l := range d.lanes {
		d.found, l.found = append(d.found, l.found...), l.found[:0]
	}
	return d.sorted()
}

func (d *Detector) sorted() []Detection {
	slices.SortFunc(d.found, func(a, b Detection) int { return cmp.Compare(a.Cell, b.Cell) })
	return d.found
}

func (d *Detector) sumRows(lane, from, to int) {
	l, n := d.lanes[lane], d.Elements.Len
	for at := from * n; at < to*n; at += n {
		d.pad(l, d.power[at:at+n])
		d.sumBeside(l, d.beside[at:at+n])
		if d.Rows.Train > 0 {
			simd.Add(d.whole[at:at+n], d.beside[at:at+n], l.windowSums(2*d.Elements.Guard + 1)[d.Elements.Train:])
		}
	}
}

// band returns how many rows are tested together.
func (d *Detector) band() int {
	const cached = 32 << 10 // cells
	if d.flat() {
		return 1
	}
	least := min(8, ceilDiv(d.Rows.Len, 8)) // rows that share their sums, where that leaves bands for several cores
	return max(least, min(d.Rows.Train, cached/d.Elements.Len))
}

func (d *Detector) testBands(lane, from, to int) {
	const screened = 256 // training cells, from which a look at the whole row pays
	l, n, band := d.lanes[lane], d.Elements.Len, d.band()
	bands := ceilDiv(d.Rows.Len, band)
	for job := from; job < to; job++ {
		first, top := job/bands*d.Rows.Len*n, job%bands*band
		rows := min(band, d.Rows.Len-top)
		if d.flat() {
			power := d.power[first+top*n:][:n]
			d.pad(l, power)
			d.setFactors(l, top)
			if d.Elements.Train >= screened && !d.mayDetect(l, power) {
				continue
			}
			d.sumBeside(l, l.noise)
		} else {
			d.sumDown(l, l.noise[:rows*n], first, top)
		}
		for i := range rows {
			d.testRow(l, l.noise[i*n:], first, top+i)
		}
	}
}

func (d *Detector) setFactors(l *lane, row int) {
	if rows := [2]int{d.Rows.within(row, d.Rows.reach()), d.Rows.within(row, d.Rows.Guard)}; rows != l.rows {
		l.rows = rows
		for i := range l.factors {
			l.factors[i] = d.factors[d.trainingCells(row, i)]
		}
	}
}

// testRow finds the detections in a row of the map whose first cell is given, from the sums of their training cells.
func (d *Detector) testRow(l *lane, noise []float32, first, row int) {
	n := d.Elements.Len
	power := d.power[first+row*n:][:n]
	d.setFactors(l, row)
	simd.Multiply(l.threshold, noise, l.factors)
	for i := firstAbove(power, l.threshold, 0); i < n; i = firstAbove(power, l.threshold, i+1) {
		if !d.Peaks || d.isPeak(d.power[first:], row, i) {
			l.found = append(l.found, Detection{first + row*n + i, power[i], noise[i] / float32(d.trainingCells(row, i))})
		}
	}
}

// firstAbove returns the first place from i on where x exceeds its limit, or else the length.
func firstAbove(x, limits []float32, i int) int {
	for limits = limits[:len(x)]; i+4 <= len(x); i += 4 {
		a, b := (*[4]float32)(x[i:]), (*[4]float32)(limits[i:])
		if a[0] > b[0] || a[1] > b[1] || a[2] > b[2] || a[3] > b[3] {
			break
		}
	}
	for i < len(x) && !(x[i] > limits[i]) {
		i++
	}
	return i
}

func (d *Detector) isPeak(power []float32, row, element int) bool {
	cell, beside := row*d.Elements.Len+element, max(1, d.Elements.Guard)
	for down := -d.Rows.Guard; down <= d.Rows.Guard; down++ {
		r, ok := d.Rows.place(row + down)
		for along := -beside; ok && along <= beside; along++ {
			e, ok := d.Elements.place(element + along)
			if other := r*d.Elements.Len + e; ok && (power[other] > power[cell] || power[other] == power[cell] && other < cell) {
				return false
			}
		}
	}
	return true
}

// SNR returns the power over the noise in decibels, within ±300.
func (d Detection) SNR() float64 {
	return max(-300, min(300, 10*math.Log10(math.Abs(float64(d.Power)/float64(d.Noise)))))
}
