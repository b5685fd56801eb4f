package fft

import (
	_ "embed"
	"slices"

	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/kernel"
)

var (
	//go:embed frames.cl
	framesSource string
	//go:embed fold.cl
	foldSource string
)

// table gathers a transform's constants, for one buffer.
type table []complex64

// add appends rows·columns values and returns their place.
func (t *table) add(rows, columns int, value func(row, column int) complex64) int {
	*t = append(*t, make(table, -len(*t)&(cacheLine-1))...)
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

// Kernels returns the transform as a stage on a device: one kernel where a
// group holds a frame, and otherwise several.
func (t *Transform) Kernels(within kernel.Limits) []kernel.Kernel {
	return framing{Spec: t.Spec}.kernels(within)
}

// InterleavedKernels is Kernels for a caller that loads the frames in its own way, from memory
// in which they are interleaved. It returns nil where a group holds too few to fill a sector.
func (t *Transform) InterleavedKernels(device kernel.Limits) []kernel.Kernel {
	const short = 256
	within := limitsOf(device)
	switch {
	case within.serial:
		return nil
	case t.Size <= short && slices.ContainsFunc(primes(t.Size), func(p int) bool { return p > within.radix }):
		return t.Kernels(device) // bound by arithmetic, and a group has several anyway
	case !within.direct(t.Size) || within.columns(t.Size) < sector:
		return nil
	}
	return framing{Spec: t.Spec, interleaved: true}.kernels(device)
}

// framing is a Spec, with the ways to transform Real frames for their power: see frames.cl.
type framing struct {
	Spec
	// paired takes each two elements as a complex one, once they are weighted. Size counts pairs.
	paired bool
	// oneSided writes only the bins to Size/2, and doubles those that have a mirror image.
	oneSided bool
	// squared says that a formula turns the output into powers.
	squared bool
	// averaged, unless 0, makes a step so many frames, and gives the root mean square of each bin. See group.cl.
	averaged int
	// interleaved says that the same elements of neighbouring frames are neighbours in the input.
	interleaved bool
}

// bins returns how many elements are written for a frame.
func (f framing) bins() int {
	if f.oneSided {
		return f.Size/2 + 1
	}
	return f.Size
}

func (f framing) kernels(device kernel.Limits) (kernels []kernel.Kernel) {
	within, run := limitsOf(device), 0
	within.narrow, within.interleaved = f.squared, f.interleaved
	if !f.paired && f.rows() > 1 && f.Hop*f.turns() == f.Size && !within.serial { // frames share their loads
		if run = within.run(f.Size); run == 0 {
			kernels = append(kernels, f.foldKernel(within))
			f.Spec = Spec{Size: f.Size, Hop: f.Size, Inverse: f.Inverse, Real: f.Real, RotateOut: f.RotateOut}
		}
	}
	var stages []stage
	var tables table
	switch {
	case within.direct(f.Size):
		stages, tables = planStages(f.Size, run, f.Inverse, within)
	case within.serial:
		stages, tables = planConvolution(f.Size, f.Inverse, within)
	default:
		kernels = append(kernels, f.bluestein(cheapestBluestein(f.Size, f.computed(), device)))
	}
	for i, s := range stages {
		kernels = append(kernels, s.kernel(f, tables, i == 0, i == len(stages)-1))
	}
	return kernels
}

// runs returns how many runs of a length hold some frames.
func (f framing) runs(frames, run int) int {
	return frames/(run*f.turns())*f.turns() + min(frames%(run*f.turns()), f.turns())
}

// kernel returns a kernel whose source is frames.cl. It reads the Spec's input
// or else whole frames, and writes the Spec's output or else whole frames.
func (f framing) kernel(reads, writes bool, run int) kernel.Kernel {
	k := kernel.Kernel{
		Source: framesSource, Args: kernel.Args{"taps": f.Weights},
		In: flow.CF32, Out: flow.CF32,
		Defines: map[string]any{
			"FRAME": f.Size, "HOP": f.Hop, "WEIGHT_ROWS": len(f.Weights) / f.Size, "DEPTH": evenly(f.rows(), deepestFold),
			"ROTATE_IN": f.RotateIn, "ROTATE_OUT": f.RotateOut, "FRAME_TURNS": f.turns(), "RUN": run,
			"REAL": f.Real, "PAIRED": f.paired, "ONE_SIDED": f.oneSided, "READS": reads, "WRITES": writes,
			"AVERAGED": max(1, f.averaged),
		},
	}
	if reads {
		k.In, k.Consume, k.History = f.input(), f.Hop*max(1, f.averaged), f.History
	}
	if writes {
		k.Produce = f.bins()
	}
	return k
}

// foldKernel returns the kernel that only folds and turns the frames.
func (f framing) foldKernel(within limits) kernel.Kernel {
	const run, cached = 16, 1 << 16 // frames; elements of each whose rows stay in the cache
	tile := evenly(f.Size, cached)
	k := f.kernel(true, false, run)
	k.Name, k.Source, k.Out, k.Group = "folds", butterflies()+k.Source+foldSource, k.In, min(256, within.group)
	k.Produce, k.Defines["TILE"] = f.Size, tile
	k.Groups = func(frames int) int { return ceilDiv(f.runs(frames, run)*ceilDiv(f.Size, tile)*tile, k.Group) }
	return k
}
