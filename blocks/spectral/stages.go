package spectral

import (
	_ "embed"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/flowrun/flowrun/dsp/fft"
)

var (
	//go:embed butterflies.cl
	butterfliesSource string
	//go:embed stage.cl
	stageSource string
	//go:embed group.cl
	groupSource string
	//go:embed pass.cl
	passSource string
	//go:embed serial.cl
	serialSource string
)

// stage is one kernel of a transform: see stage.cl.
type stage struct {
	layout
	size, length, done int
	inverse            bool
	run                int // frames that a work-item folds at once; 0 folds in each load
	// Places in the tables. weights multiply the output, unless that is −1.
	outer, chirp, weights int
	twiddles              []int // for each pass
}

// table gathers a transform's constants, for one buffer.
type table []complex64

// add appends rows·columns values and returns their place.
func (t *table) add(rows, columns int, value func(row, column int) complex64) int {
	const line = 16 // elements that a device reads together
	*t = append(*t, make(table, -len(*t)&(line-1))...)
	at := len(*t)
	*t = slices.Grow(*t, rows*columns)
	for row := range rows {
		for column := range columns {
			*t = append(*t, value(row, column))
		}
	}
	return at
}

func (t *table) addAll(values []complex64) int {
	return t.add(1, len(values), func(_, i int) complex64 { return values[i] })
}

// planStages returns the kernels of an analysis and their tables.
func planStages(a *analysis, within limits) ([]stage, table) {
	tables := table{0} // a buffer is never empty
	if _, ok := primes(a.size); ok {
		if a.rows() > 1 { // a fold is the faster the more frames share its loads
			within.tile = max(within.tile, within.run*a.turns*a.size)
		}
		stages := stockham(a.size, a.inverse, within, &tables)
		if s := &stages[0]; len(stages) == 1 && !s.serial && a.rows() > 1 && s.columns%a.turns == 0 && s.columns*s.pitch <= within.local {
			s.run = min(within.run, s.columns/a.turns)
		}
		return stages, tables
	}
	sign := -1.0
	if a.inverse {
		sign = 1
	}
	inner := fft.New(fft.ConvolutionSize(a.size))
	chirp, response := fft.Chirps(a.size, inner, sign)
	there := stockham(inner.Size(), false, within, &tables)
	back := slices.Clone(there)
	for i := range back {
		back[i].inverse = true
	}
	there[0].chirp = tables.addAll(chirp)
	there[len(there)-1].weights, back[len(back)-1].weights = tables.addAll(response), there[0].chirp
	return append(there, back...), tables
}

func stockham(size int, inverse bool, within limits, tables *table) (stages []stage) {
	done := 1
	for _, length := range within.lengths(size) {
		s := stage{layout: within.layout(length, size/length), size: size, length: length, done: done, inverse: inverse, weights: -1}
		if done > 1 {
			s.outer = tables.add(length, done, func(r, j int) complex64 { return fft.Root(r*j, length*done, -1) })
		}
		passed := 1
		for _, radix := range s.radices {
			s.twiddles = append(s.twiddles, tables.add(radix-1, passed, func(r, j int) complex64 { return fft.Root((r+1)*j, radix*passed, -1) }))
			passed *= radix
		}
		stages, done = append(stages, s), done*length
	}
	return stages
}

// source returns the stage's kernel, to follow the preamble of fuse.Ends.
func (s *stage) source(a *analysis, first, last bool, end ending) string {
	var butterflies, passes strings.Builder
	kernel, pass := groupSource, passSource
	if s.serial {
		kernel, pass = serialSource, "PASS\n"
	}
	passed := 1
	for i, radix := range s.radices {
		if radix%2 == 1 && radix > 1 && !slices.Contains(s.radices[:i], radix) {
			fmt.Fprintf(&butterflies, "ODD_BUTTERFLY(%d", radix)
			for k := range radix {
				root := fft.Root(k, radix, 1)
				fmt.Fprintf(&butterflies, ", (float2)(%.9ef, %.9ef)", real(root), imag(root))
			}
			butterflies.WriteString(")\n")
		}
		across := s.size > s.length
		if i == len(s.radices)-1 && i > 0 {
			across = s.done > 1
		}
		passes.WriteString(defines{
			"RADIX": radix, "PASSED": passed, "TWIDDLES": s.twiddles[i], "ACROSS": across, "BUTTERFLY": fmt.Sprint("butterfly", radix),
		}.String() + pass)
		passed *= radix
	}
	return defines{
		"POINTS": a.size, "HOP": a.hop, "ROWS": a.rows(), "TAPS": a.taps != nil, "REAL": a.real,
		"ROTATE_IN": a.rotateIn, "ROTATE_OUT": a.rotateOut, "TURNS": a.turns,
		"FIRST": first, "LAST": last, "POWERS": end == toPowers,
		"SIZE": s.size, "LENGTH": s.length, "DONE": s.done, "INVERSE": s.inverse,
		"OUTER": s.outer, "CHIRP": s.chirp, "WEIGHTS": s.weights,
		"SERIAL": s.serial, "THREADS": s.threads, "COLUMNS": s.columns, "SKEW": s.skew, "PITCH": s.pitch,
		"SHARED": len(s.radices) > 1 || s.run > 0, "RUN": s.run, "DEPTH": depthOf(a.rows()),
	}.String() + butterfliesSource + butterflies.String() + stageSource + strings.Replace(kernel, "  PASSES\n", passes.String(), 1)
}

// defines is macros by name.
type defines map[string]any

// String returns the macros in a fixed order, as the source is a cache's key.
func (d defines) String() string {
	var s strings.Builder
	for _, name := range slices.Sorted(maps.Keys(d)) {
		value := d[name]
		switch v := value.(type) {
		case bool:
			if value = 0; v {
				value = 1
			}
		case float32:
			value = fmt.Sprintf("%.9ef", v)
		}
		fmt.Fprintf(&s, "#undef %s\n#define %[1]s %v\n", name, value)
	}
	return s.String()
}
