package fft

import (
	"cmp"
	_ "embed"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/flowrun/flowrun/kernel"
)

var (
	//go:embed stage.cl
	stageSource string
	//go:embed group.cl
	groupSource string
	//go:embed pass.cl
	passSource string
	//go:embed prime.cl
	primeSource string
	//go:embed serial.cl
	serialSource string
)

// stage is one kernel of a transform: see stage.cl.
type stage struct {
	layout
	within   limits
	split    int   // of the index of the twiddles between stages
	outer    int   // their place in the tables
	twiddles []int // that of each pass's own

	inverse        bool
	chirp, factors int // places in the tables, in a convolution
}

func ceilRoot(n int) int { return int(math.Ceil(math.Sqrt(float64(n)))) }

// planStages returns the stages of a transform and their tables.
func planStages(size, run int, inverse bool, within limits) (stages []stage, tables table) {
	tables = table{0} // a buffer is never empty
	for _, y := range within.layouts(size, run) {
		s := stage{layout: y, within: within, inverse: inverse, split: y.passes[0].after}
		if within.serial {
			s.split = y.length
		} else if y.passes[0].radix == 1 {
			s.split = ceilRoot(y.length)
		}
		if y.done > 1 {
			s.outer = tables.add(s.split+ceilDiv(y.length, s.split), y.done, func(row, j int) complex64 {
				if row >= s.split {
					row = (row - s.split) * s.split
				}
				return unitRoot(row*j, y.length*y.done, -1)
			})
		}
		for _, p := range y.passes {
			wide := p.after
			if within.serial {
				wide = p.before
			}
			root := func(r, j int) complex64 { return unitRoot((r+1)*j, p.radix*wide, -1) }
			s.twiddles = append(s.twiddles, tables.add(p.radix-1, wide, root))
		}
		stages = append(stages, s)
	}
	return stages, tables
}

// planConvolution returns the stages of Bluestein's method, for a CPU.
func planConvolution(size int, inverse bool, within limits) ([]stage, table) {
	sign := -1.0
	if inverse {
		sign = 1
	}
	inner := New(convolutionSize(size))
	chirp, response := chirps(size, inner, sign)
	there, tables := planStages(inner.size, 0, false, within)
	back := slices.Clone(there)
	for i := range back {
		back[i].inverse = true
	}
	there[0].chirp = tables.addAll(chirp)
	there[len(there)-1].factors, back[len(back)-1].factors = tables.addAll(response), there[0].chirp
	return append(there, back...), tables
}

// kernel returns the stage, which may be the first to read the stream or the last.
func (s stage) kernel(f framing, tables table, reads, writes bool) kernel.Kernel {
	k := f.kernel(reads, writes, s.run)
	k.Consume, k.Produce = cmp.Or(k.Consume, s.size), cmp.Or(k.Produce, s.size)
	body, passes, radices := groupSource, "", []int(nil)
	if s.within.serial {
		body, passes = serialSource, s.serialPasses()
	} else {
		passes = s.groupPasses()
	}
	for _, p := range s.passes {
		if s.within.parts(p.radix) == 1 {
			radices = append(radices, p.radix)
		}
	}
	k.Name, k.Source = "stage", butterflies(radices...)+k.Source+stageSource+strings.ReplaceAll(body, "  PASSES\n", passes)
	k.Args["tables"] = []complex64(tables)
	maps.Copy(k.Defines, map[string]any{
		"LENGTH": s.length, "DONE": s.done, "SIZE": s.size, "CHIRP": s.chirp, "FACTORS": s.factors, "INVERSE": s.inverse,
		"SPLIT": s.split, "OUTER": s.outer, "STRIP": s.strip,
		"SERIAL": s.within.serial, "GROUP": s.group, "COLUMNS": s.columns,
		"SLICES": s.slices, "KEPT": s.passes[0].radix / s.slices,
		"SPAN": s.span, "GAP": s.gap, "PITCH": s.pitch, "ROOM": s.room(), "AHEAD": s.ahead(f),
	})
	k.Group, k.Groups = s.group, func(frames int) int {
		if s.run > 0 {
			frames = f.runs(frames, s.run) * s.run
		}
		return ceilDiv(frames*(s.size/s.length), s.columns) * s.slices
	}
	return k
}

// ahead returns how many groups later is the one whose input a group prefetches, or 0 for none.
func (s stage) ahead(f framing) int {
	const lead = 6 << 10 // elements for each compute unit
	if s.size > s.length || s.run > 0 || f.Hop > 2*f.Size || f.averaged > 1 {
		return 0
	}
	return lead * s.within.units * s.slices / (s.columns * s.length)
}

func (s stage) passDefines(i int) map[string]any {
	p := s.passes[i]
	return map[string]any{
		"RADIX": p.radix, "BEFORE": p.before, "AFTER": p.after,
		"TWIDDLES": s.twiddles[i], "BUTTERFLY": fmt.Sprint("butterfly", p.radix),
	}
}

func (s stage) serialPasses() string {
	var source strings.Builder
	for i := range s.passes {
		source.WriteString(kernel.Defines(s.passDefines(i)) + "PASS\n")
	}
	return source.String()
}

func (s stage) groupPasses() string {
	var source strings.Builder
	start := "PLACE(n)"
	for i, p := range s.passes {
		defines := s.passDefines(i)
		loads, batch := i == 0 && s.run == 0, 1
		if loads {
			batch = evenly(ceilDiv(s.columns*p.after, s.group), max(1, s.within.radix/p.radix))
		}
		maps.Copy(defines, map[string]any{
			"ACROSS": p.across, "LOADS": loads, "STORES": i == len(s.passes)-1, "BATCH": batch,
			"START": "(" + start + ")", "STRIDE": s.stride(p), "FINE": ceilRoot(p.radix),
		})
		source.WriteString(kernel.Defines(defines))
		if s.within.parts(p.radix) > 1 {
			source.WriteString(primePass(p.radix, s.within.parts(p.radix)))
		} else {
			source.WriteString(passSource)
		}
		if p.radix > 1 && i+1 < len(s.passes) {
			digit := fmt.Sprintf(" + k / %d %% %d * %d", p.before, s.passes[i+1].before/p.before, s.stride(p))
			start = strings.Replace(start, "PLACE(n)", "n", 1) + digit
		}
	}
	return source.String()
}

// primePass returns prime.cl after its macros.
func primePass(radix, parts int) string {
	pairs, powers := ceilDiv(radix/2, parts), generatorPowers(radix)
	return kernel.Defines(map[string]any{
		"PARTS": parts, "PAIRS": pairs, "ROOTS": rootsSource(radix),
		"POWERS":  strings.ReplaceAll(strings.Trim(fmt.Sprint(powers[:pairs]), "[]"), " ", ", "),
		"FORWARD": powers[pairs], "BACKWARD": powers[len(powers)-pairs],
	}) + primeSource
}

// generatorPowers returns 1, g, g², … modulo a prime, for a g that gives every number but 0.
func generatorPowers(prime int) []int {
	for g := 2; ; g++ {
		powers := []int{1}
		for next := g; next != 1; next = next * g % prime {
			powers = append(powers, next)
		}
		if len(powers) == prime-1 {
			return powers
		}
	}
}
