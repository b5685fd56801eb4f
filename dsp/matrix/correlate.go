package matrix

import (
	_ "embed"
	"math"
	"math/cmplx"
	"slices"

	"github.com/flowrun/flowrun/dsp/fft"
	"github.com/flowrun/flowrun/dsp/internal/cost"
	"github.com/flowrun/flowrun/dsp/internal/reuse"
	"github.com/flowrun/flowrun/dsp/simd"
	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/kernel"
)

//go:embed correlate.cl
var correlateSource string

// Correlation correlates frames circularly with each of some codes. As in
// [RowProducts], a map of frames gives one such map for each code.
type Correlation struct {
	codes    [][]complex128
	input    widening
	forward  *fft.Transform
	products *RowProducts
	scratch  reuse.List[[2][]byte]
}

// NewCorrelation takes codes that are no longer than a frame. It computes in single precision.
func NewCorrelation(frame flow.Type, frames int, codes [][]complex128) *Correlation {
	size := frame.Len()
	c := &Correlation{codes: codes, input: newWidening(flow.CF32, frame), forward: fft.NewTransform(fft.Spec{Size: size})}
	padded, spectra := make([]complex64, len(codes)*size), make([]complex64, len(codes)*size)
	for m, code := range codes {
		for j, z := range code {
			padded[m*size+j] = complex64(z)
		}
	}
	c.forward.Run(spectra, flow.Cast[float32](padded), 0)
	simd.Conjugate(spectra, spectra)
	c.products = &RowProducts{
		Weights: Weights{Element: flow.CF32, Rows: len(codes), Columns: size, Table: flow.Cast[byte](spectra), Items: 1},
		Input:   flow.CF32, Frames: frames, Inverse: true,
	}
	c.products.Prepare()
	return c
}

// Cost estimates the nanoseconds of a map on one core.
func (c *Correlation) Cost() float64 {
	return float64(c.products.Frames)*c.forward.Cost() + c.products.Cost()
}

// Run does whole maps.
func (c *Correlation) Run(dst, src []byte) {
	room := c.scratch.Get()
	defer c.scratch.Put(room)
	elements := c.forward.Size * roundUp(c.forward.Batch(), c.products.Frames)
	for stored := range slices.Chunk(src, elements*c.input.from.Size()) {
		frames := c.input.of(stored, &room[0])
		spectra := sized(&room[1], len(frames))
		c.forward.Run(flow.Cast[complex64](spectra), flow.Cast[float32](frames), 0)
		c.products.Run(dst[:len(spectra)*len(c.codes)], spectra, nil)
		dst = dst[len(spectra)*len(c.codes):]
	}
}

// Kernels returns the two transforms. For one code, they are one kernel at most sizes that are fast at all.
func (c *Correlation) Kernels(within kernel.Limits) []kernel.Kernel {
	size, frames := c.forward.Size, c.products.Frames
	best := c.cheapestConvolution(within)
	if best == nil {
		return c.input.before(within, kernel.Chain{c.forward, c.products}.Kernels(within)...)
	}
	const lead = 5 << 10 // elements for each compute unit
	ends := kernel.Kernel{Source: correlateSource, Defines: map[string]any{"STEP_FRAMES": uint32(frames), "AHEAD": ceilDiv(lead*within.Units, size)}}
	all := best.Kernels(ends, func(steps int) int { return steps * frames }, func(_, _ int, h []complex64) {
		for j, z := range c.codes[0] {
			h[(size-j)%size] = complex64(cmplx.Conj(z))
		}
	})
	k := all[0]
	k.In, k.Out, k.Consume, k.Produce, k.With = flow.CF32, flow.CF32, frames*size, frames*size, all[1:]
	return c.input.before(within, k)
}

func (c *Correlation) cheapestConvolution(within kernel.Limits) (best *fft.Convolution) {
	if len(c.codes) > 1 || within.CPU {
		return nil
	}
	size, least := c.forward.Size, math.Inf(1)
	for way := range (fft.Mix{Inputs: 1, Outputs: 1, Channels: 1}).Convolutions(size, size, within) {
		if time := way.Cost(max(1, cost.LongLaunch(within)/size), fft.Ends{In: 8, Out: 8, Share: 1}); time < least {
			best, least = &way, time
		}
	}
	return best
}
