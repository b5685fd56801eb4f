package filter

import (
	_ "embed"
	"slices"

	"github.com/flowrun/flowrun/dsp/fir"
	"github.com/flowrun/flowrun/dsp/simd"
	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/kernel"
)

const averageDoc = `Averages the latest items.

y[n] = (x[n] + … + x[n − length + 1])/length, from zero state. Nothing is ever subtracted from a running sum, so it does not drift, and a NaN or a huge item is forgotten after length items. Takes f32 or cf32. Relative RMS error under 1e-5.

    {type: moving_average, length: 100}`

// Up to these lengths, an FIR filter is faster than partial sums.
const (
	shortOnHost   = 48
	shortOnDevice = 256
)

//go:embed average.cl
var averageSource string

// MovingAverage averages the latest items.
type MovingAverage struct {
	In  flow.Input  `doc:"f32 or cf32."`
	Out flow.Output `doc:"The input's type."`

	Length int `param:"length,required,live" min:"1" max:"16777216" doc:"How many items are averaged."`

	filter *fir.Filter
	width  int // floats in an item
}

// Setup declares the history.
func (m *MovingAverage) Setup(s *flow.Setup) error {
	err := s.RequirePlainFloats()
	if err != nil {
		return err
	}
	m.width = width(s)
	if m.Length <= shortOnDevice {
		err = declare(&m.filter, s, fir.Spec{Re: slices.Repeat([]float64{1 / float64(m.Length)}, m.Length)})
	}
	if m.Length > shortOnHost {
		s.History, s.Cost, s.Parallel = m.Length-1, 2*float64(m.width), false
		s.Delay, s.Baseband = float64(m.Length-1)/2, true
	}
	return err
}

// Work averages on the host.
func (m *MovingAverage) Work(env *flow.Env) error {
	if m.Length <= shortOnHost {
		return m.filter.Work(env, &m.Out, &m.In)
	}
	defer simd.FlushDenormals().Restore()
	dst, src, span := flow.Cast[float32](m.Out.Bytes()), flow.Cast[float32](m.In.Bytes()), m.Length*m.width
	for at := 0; at < len(dst); at += span {
		for part := range m.width {
			average(dst[at+part:min(at+span, len(dst))], src[at+part:], m.Length, m.width)
		}
	}
	return nil
}

// average gives one part of up to length outputs. All their windows hold item
// length − 1, so each is a sum down from there and a sum up from there.
func average(dst, src []float32, length, width int) {
	scale, last := 1/float64(length), (length-1)*width
	sum := 0.0
	for i := last; i >= 0; i -= width {
		if sum += float64(src[i]); i < len(dst) {
			dst[i] = float32(sum * scale)
		}
	}
	sum = 0
	for i := width; i < len(dst); i += width {
		sum += float64(src[last+i])
		dst[i] += float32(sum * scale)
	}
}

// OnDevice returns a filter, or for a long average the kernel of partial sums.
func (m *MovingAverage) OnDevice() kernel.Stage {
	if m.Length <= shortOnDevice {
		return m.filter
	}
	return partialSums{m.Length, m.width}
}

type partialSums struct{ length, width int }

func (p partialSums) Kernels(within kernel.Limits) []kernel.Kernel {
	const usualGroup, largestTile = 64, 26 << 10 // so that a GPU holds several groups
	group, tile := min(within.Group, usualGroup), min(within.Local, largestTile)
	if within.CPU {
		group = 1
	}
	each := (min(p.length, tile/(8*p.width)-group)/group - 1) | 1 // odd, for the banks' sake
	return []kernel.Kernel{{
		Name: "average", Source: averageSource, Args: kernel.Args{"scale": 1 / float32(p.length)},
		Defines: map[string]any{"LENGTH": p.length, "GROUP": group, "EACH": each},
		Group:   group, Groups: func(steps int) int { return (steps-1)/(group*each) + 1 },
	}}
}
