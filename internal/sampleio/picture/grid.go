package picture

import (
	"math"
	"slices"
)

// MostRows is the most that a grid has, and MostColumns likewise. A cell is at
// least a pixel, so that no brief or narrow signal falls between two.
const (
	MostRows    = 512
	MostColumns = 1024
)

// Grid holds any number of frames of any length. A cell has the greatest of the
// values that fall in it, or NaN while there is none.
type Grid struct {
	Rows              [][]float64
	PerRow, PerColumn int // frames and elements in a cell
	Columns           int
	// Sum makes a cell the sum of its frames, in each of which it still takes the greatest element.
	Sum bool
}

// NewGrid returns an empty grid for frames of a length. It lets the one extra
// bin of a real signal's spectrum through.
func NewGrid(length int) *Grid {
	perColumn := max(1, (length-1+MostColumns-1)/MostColumns)
	return &Grid{PerRow: 1, PerColumn: perColumn, Columns: (length + perColumn - 1) / perColumn}
}

// Clear takes a row's values away, and returns it.
func (*Grid) Clear(row []float64) []float64 {
	for c := range row {
		row[c] = math.NaN()
	}
	return row
}

// Row returns the row of a frame, and makes room for it by joining rows in twos.
func (g *Grid) Row(frame int) []float64 {
	for frame >= MostRows*g.PerRow {
		for i, row := range g.Rows {
			if i%2 == 0 {
				g.Rows[i/2] = row
			} else {
				g.Join(g.Rows[i/2], row)
			}
		}
		g.Rows, g.PerRow = g.Rows[:(len(g.Rows)+1)/2], 2*g.PerRow
	}
	for len(g.Rows) <= frame/g.PerRow {
		g.Rows = append(g.Rows, g.Clear(make([]float64, g.Columns)))
	}
	return g.Rows[frame/g.PerRow]
}

// Join adds the values of another row to a row.
func (g *Grid) Join(row, other []float64) {
	for c, x := range other {
		switch {
		case math.IsNaN(row[c]), !g.Sum && x > row[c]:
			row[c] = x
		case g.Sum && !math.IsNaN(x):
			row[c] += x
		}
	}
}

// Clone returns a grid that shares nothing with g.
func (g *Grid) Clone() *Grid {
	clone := *g
	clone.Rows = nil
	for _, row := range g.Rows {
		clone.Rows = append(clone.Rows, slices.Clone(row))
	}
	return &clone
}

// Real is a value that a cell can take.
type Real interface {
	float32 | float64 | int8 | uint8 | int16 | uint16 | int32 | uint32 | int64 | uint64
}

// Raise lifts the cells of one of g's rows to the values that fall in them, the
// first of which is a frame's element first. It passes over NaN.
func Raise[T Real](g *Grid, row []float64, first int, values []T) {
	if g.PerColumn == 1 {
		row = row[first:][:len(values)]
		for i, value := range values {
			lift(&row[i], float64(value))
		}
		return
	}
	for column := first / g.PerColumn; len(values) > 0; column++ {
		n, cell := min(len(values), (column+1)*g.PerColumn-first), row[column]
		for _, value := range values[:n] {
			lift(&cell, float64(value))
		}
		row[column], first, values = cell, first+n, values[n:]
	}
}

// lift makes one comparison where the cell stays, as it mostly does.
func lift(cell *float64, x float64) {
	if !(x <= *cell) && !math.IsNaN(x) { // true for an empty cell too
		*cell = x
	}
}
