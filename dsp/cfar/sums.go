package cfar

import (
	"math/bits"

	"github.com/flowrun/flowrun/dsp/simd"
)

// pad puts a row in the lane, with what lies beyond its ends.
func (d *Detector) pad(l *lane, row []float32) {
	reach := d.Elements.reach()
	copy(l.padded[reach:], row)
	if d.Elements.Wrap {
		copy(l.padded, row[len(row)-reach:])
		copy(l.padded[reach+len(row):], row)
	}
}

// sumBeside sums the training cells on both sides of each cell of the lane's row.
func (d *Detector) sumBeside(l *lane, dst []float32) {
	if d.Elements.Train == 0 {
		clear(dst)
		return
	}
	sums := l.windowSums(d.Elements.Train)
	simd.Add(dst, sums, sums[d.Elements.reach()+d.Elements.Guard+1:])
}

// windowSums returns the sum of each run of so many cells. It adds runs of 1, 2, 4… as the bits of that number say.
func (l *lane) windowSums(length int) []float32 {
	sums, runs, done := l.windows[:len(l.padded)-length+1], l.padded, 0
	for run := 1; ; run *= 2 {
		if length&run != 0 && done == 0 {
			copy(sums, runs)
		} else if length&run != 0 {
			simd.Add(sums, sums, runs[done:])
		}
		if done += length & run; done == length {
			return sums
		}
		longer := l.doubled[bits.Len(uint(run))%2][:len(runs)-run]
		simd.Add(longer, runs, runs[run:])
		runs = longer
	}
}

// mayDetect reports whether any cell of the lane's row exceeds a threshold that is a little
// too low. That counts only whole blocks of training cells, so it is far quicker to find.
func (d *Detector) mayDetect(l *lane, power []float32) bool {
	train, block := d.Elements.Train, d.Elements.Train/8
	blocks := l.windows[:len(l.padded)/block]
	for b := range blocks {
		blocks[b] = total(l.padded[b*block:][:block])
	}
	for at := 0; at < len(power); at += block {
		end, least := min(at+block, len(power)), float32(0)
		for _, start := range [2]int{0, d.Elements.reach() + d.Elements.Guard + 1} {
			least += total(blocks[ceilDiv(start+end-1, block) : (start+at+train)/block])
		}
		simd.Scale(l.threshold[at:end], l.factors[at:], least)
	}
	return firstAbove(power, l.threshold, 0) < len(power)
}

func total(x []float32) float32 {
	var a, b, c, d float32
	for ; len(x) >= 8; x = x[8:] {
		a, b, c, d = a+(x[0]+x[4]), b+(x[1]+x[5]), c+(x[2]+x[6]), d+(x[3]+x[7])
	}
	for _, v := range x {
		a += v
	}
	return a + b + c + d
}

// sumDown sums the training cells of some rows, from row on, of the map whose first cell is given.
func (d *Detector) sumDown(l *lane, dst []float32, first, row int) {
	guard, train := d.Rows.Guard, d.Rows.Train
	clear(dst)
	d.slide(l, dst, d.beside[first:], row-guard, 2*guard+1)
	if train > 0 {
		d.slide(l, dst, d.whole[first:], row-guard-train, train)
		d.slide(l, dst, d.whole[first:], row+guard+1, train)
	}
}

// slide adds to row i of dst so many rows of a map, from top + i on. Each such window is
// the end of one run of rows and the start of the next, and running sums give both.
func (d *Detector) slide(l *lane, dst, rows []float32, top, length int) {
	n, run := d.Elements.Len, l.threshold
	step := func(row, to int) {
		if r, ok := d.Rows.place(row); ok {
			simd.Add(run, run, rows[r*n:])
		}
		if to*n < len(dst) {
			simd.Add(dst[to*n:][:n], dst[to*n:], run)
		}
	}
	for from := 0; from*n < len(dst); from += length {
		clear(run)
		for i := from + length - 1; i >= from; i-- {
			step(top+i, i)
		}
		clear(run)
		for i := from + 1; i < from+length && i*n < len(dst); i++ {
			step(top+i+length-1, i)
		}
	}
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }
