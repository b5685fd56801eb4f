package matrix

import (
	"github.com/flowrun/flowrun/dsp/fft"
	"github.com/flowrun/flowrun/dsp/internal/reuse"
	"github.com/flowrun/flowrun/dsp/simd"
	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/kernel"
)

// MeanCorrelation gives the mean power, as float32, of what a [Correlation] gives for each so many maps.
// The correlations are many times its input. They stay in the cache, or in a work-group if that holds a frame.
type MeanCorrelation struct {
	of      *Correlation
	maps    int
	inverse *fft.Transform
	scratch reuse.List[meanScratch]
}

type meanScratch struct {
	stored, floats    []byte
	spectra, products []complex64
	powers, sum       []float32
}

// MeanPower returns the mean over so many maps.
func (c *Correlation) MeanPower(maps int) *MeanCorrelation {
	return &MeanCorrelation{of: c, maps: maps, inverse: fft.NewTransform(fft.Spec{Size: c.forward.Size, Inverse: true})}
}

// Cost estimates the nanoseconds of a mean on one core.
func (m *MeanCorrelation) Cost() float64 { return float64(m.maps) * m.of.Cost() }

// Run gives whole means.
func (m *MeanCorrelation) Run(dst, src []byte) {
	defer simd.FlushDenormals().Restore()
	room := m.scratch.Get()
	defer m.scratch.Put(room)
	size, frames, codes := m.inverse.Size, m.of.products.Frames, len(m.of.codes)
	frame, together := size*m.of.input.from.Size(), roundUp(32, m.inverse.Batch()) // sums of short runs keep the rounding small
	clear(dst)
	for means := flow.Cast[float32](dst); len(means) > 0; means, src = means[codes*frames*size:], src[m.maps*frames*frame:] {
		for f := range frames {
			for from := 0; from < m.maps; from += together {
				stored := room.stored[:0]
				for t := from; t < min(from+together, m.maps); t++ {
					stored = append(stored, src[(t*frames+f)*frame:][:frame]...)
				}
				room.stored = stored
				m.add(means[f*size:], stored, room)
			}
		}
	}
}

// add adds the share of some frames to their mean for each code, which are a map apart.
func (m *MeanCorrelation) add(means []float32, stored []byte, room *meanScratch) {
	size, table := m.inverse.Size, flow.Cast[complex64](m.of.products.Table)
	frames := flow.Cast[float32](m.of.input.of(stored, &room.floats))
	spectra, products := sized(&room.spectra, len(frames)/2), sized(&room.products, len(frames)/2)
	powers, sum := sized(&room.powers, size), sized(&room.sum, size)
	m.of.forward.Run(spectra, frames, 0)
	for code := range m.of.codes {
		for at := 0; at < len(spectra); at += size {
			simd.MultiplyScaled(products[at:at+size], spectra[at:], table[code*size:], complex(1/float32(size), 0))
		}
		m.inverse.Run(products, flow.Cast[float32](products), 0)
		simd.Power(sum, products)
		for at := size; at < len(spectra); at += size {
			simd.Power(powers, products[at:])
			simd.Add(sum, sum, powers)
		}
		mean := means[code*m.of.products.Frames*size:][:size]
		simd.Scale(sum, sum, 1/float32(m.maps))
		simd.Add(mean, mean, sum)
	}
}

// Kernels returns the two transforms, and those that finish the mean.
func (m *MeanCorrelation) Kernels(within kernel.Limits) []kernel.Kernel {
	back := m.of.products.gather(m.maps).into(m.inverse.MeanPower(m.maps).Kernels(within))
	return m.of.input.before(within, append(m.of.forward.Kernels(within), back...)...)
}
