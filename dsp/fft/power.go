package fft

import (
	_ "embed"

	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/kernel"
)

//go:embed power.cl
var powerSource string

// MeanPower returns a stage for a block whose step is so many frames. It gives
// the mean of |X|² for each bin X, as float32. For a Real Spec, which must not
// rotate, those are the bins to Size/2, and a tone counts with its mirror image:
// all but the bins at 0 and half the rate are multiplied by 4.
func (t *Transform) MeanPower(frames int) kernel.Stage { return meanPower{t.Spec, frames} }

type meanPower struct {
	Spec
	frames int
}

func (m meanPower) Kernels(device kernel.Limits) []kernel.Kernel {
	// Pairs halve the transform but cost a kernel, so they pay where a group does not hold a frame.
	within := limitsOf(device)
	long := m.Size > within.local || !within.direct(m.Size)
	if m.Real && long && m.Size%2 == 0 && m.rows() == 1 && !device.CPU {
		f := framing{Spec: m.Spec, paired: true}
		f.Size /= 2
		return append(f.kernels(device), m.sums(f.Size, f.Size+1, true, device)...)
	}
	f := framing{Spec: m.Spec, oneSided: m.Real, squared: true, averaged: m.inGroup(within)}
	m.frames /= f.averaged
	square := kernel.Formula{Code: "y = x.x * x.x + x.y * x.y;", Out: flow.F32}
	kernels := append(f.kernels(device), square.Kernels(device)...)
	if m.frames == 1 {
		return kernels
	}
	return append(kernels, m.sums(f.bins(), f.bins(), false, device)...)
}

// inGroup returns how many frames a group can average by itself, which divides the step's.
func (m meanPower) inGroup(within limits) int {
	const most = 16 // more would leave too few groups
	if within.serial || m.rows() > 1 || m.turns() > 1 || m.Size > within.local || !within.direct(m.Size) {
		return 1
	}
	layouts := within.layouts(m.Size, 0)
	y := layouts[0]
	if len(layouts) > 1 || y.slices > 1 || within.parts(y.widest()) > 1 || y.room()+ceilDiv(y.elements(), 2) > within.local {
		return 1
	}
	frames := min(most, m.frames)
	for m.frames%frames != 0 {
		frames--
	}
	return frames
}

// sums returns the kernels of power.cl, for frames of pitch elements. Each
// leaves fewer sums than the one before, and the first also scales them.
func (m meanPower) sums(pitch, bins int, paired bool, device kernel.Limits) (kernels []kernel.Kernel) {
	const share = 32 // frames for a work-item on a GPU, where there are many
	frames, gain := m.frames, 1/float32(m.frames)
	for {
		parts, jobs := 1, bins
		if frames > 2*share && !device.CPU {
			parts = ceilDiv(frames, share)
		}
		if paired {
			jobs = pitch/2 + 1
		}
		kernels = append(kernels, kernel.Kernel{
			Name: "sum_powers", Source: powerSource, Out: flow.F32, Consume: frames * pitch, Produce: parts * bins, WorkItems: parts * jobs,
			Args:    kernel.Args{"gain": gain},
			Defines: map[string]any{"FRAMES": frames, "PARTS": parts, "BINS": bins, "PITCH": pitch, "PAIRED": paired},
		})
		if parts == 1 {
			return kernels
		}
		frames, pitch, paired, gain = parts, bins, false, 1
	}
}
