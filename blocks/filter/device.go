package filter

import (
	"github.com/flowrun/flowrun/dma"
	"github.com/flowrun/flowrun/dsp/fir"
	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/internal/fuse"
	"github.com/flowrun/flowrun/kernel/program"
)

func limitsOf(d *dma.Device) limits {
	// A GPU hides its loads behind other groups' sums, so several tiles must fit.
	l := limits{serial: d.IsCPU(), group: 64, each: 15, local: 26 << 10}
	const driversOwn = 256 // bytes of local memory
	l.group, l.local = min(l.group, d.MaxWorkGroupSize), int(min(int64(l.local), d.LocalMemory-driversOwn))
	return l
}

func (c *convolver) build(target *flow.Target) (flow.Launcher, error) {
	return buildFilter(target, c.spec, limitsOf(target.Device))
}

func buildFilter(target *flow.Target, spec fir.Spec, within limits) (flow.Launcher, error) {
	shape := kernelShape{history: spec.History()}
	shape.in, shape.out = spec.Widths()
	shape.consume, shape.produce = spec.Step()
	return newLauncher(target, shape, within, func(l limits) tiling { return tile(spec, l) })
}

// kernelShape is how a kernel moves through its streams.
type kernelShape struct {
	in, out                   int // floats in an item
	history, consume, produce int
}

// launcher runs a filter on a device.
type launcher struct {
	ends             *fuse.Ends
	kernel           *program.Kernel
	taps             dma.Buffer
	produce, outputs int // of a step and of a group
}

func newLauncher(target *flow.Target, s kernelShape, within limits, fit func(limits) tiling) (flow.Launcher, error) {
	l := &launcher{}
	if err := l.build(target, s, within, fit); err != nil {
		l.Release()
		return nil, err
	}
	return l, nil
}

func (l *launcher) build(target *flow.Target, s kernelShape, within limits, fit func(limits) tiling) (err error) {
	if l.ends, err = fuse.NewEnds(target, itemType(s.in), itemType(s.out), s.history, s.consume); err != nil {
		return err
	}
	for {
		t := fit(within)
		if l.kernel, err = l.ends.Kernel(t.source, t.defines, t.name); err != nil {
			return err
		}
		if t.group <= max(1, l.kernel.MaxSize) {
			l.kernel.Group, l.produce, l.outputs = t.group, s.produce, t.outputs
			l.taps, err = target.Device.NewBufferOf(flow.Cast[byte](t.table))
			return err
		}
		// The kernel needs so many registers that fewer work-items fit.
		within.group = t.group / 2
		l.kernel.Release()
	}
}

func (l *launcher) Launch(launch *flow.Launch) error {
	args := l.ends.Bind(l.kernel, launch)
	args.Mem(l.taps.Mem)
	program.Value(&args, uint32(launch.Steps))
	if err := args.Err(); err != nil {
		return err
	}
	return l.kernel.RunGroups(launch.Queue, ceilDiv(launch.Steps*l.produce, l.outputs))
}

func (l *launcher) Release() {
	l.kernel.Release()
	l.ends.Release()
	_ = l.taps.Release() // fails only for a handle that is not a buffer
}
