package spectral

import (
	_ "embed"
	"math/bits"

	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/internal/fuse"
	"github.com/flowrun/flowrun/kernel/program"
)

//go:embed average.cl
var averageSource string

// averager is a Spectrum on a device: a transform that leaves powers in
// scratch, and a kernel that averages them.
type averager struct {
	ends      *fuse.Ends
	transform *transform
	kernel    *program.Kernel
	powers    scratch

	size, bins, average int
	across, batch       int // a group's bins, and the steps that scratch holds
}

func newAverager(p *Spectrum, target *flow.Target, within limits) (_ flow.Launcher, err error) {
	a := &averager{size: p.Size, bins: p.bins, average: p.Average, batch: max(1, within.scratch/(p.Size*p.Average))}
	defer func() {
		if err != nil {
			a.Release()
		}
	}()
	if a.ends, err = fuse.NewEnds(target, p.in, flow.F32.Vector(p.bins), p.Size-p.host.hop, p.Average*p.host.hop); err != nil {
		return nil, err
	}
	if a.transform, err = newTransform(target.Device, a.ends, &p.host.analysis, toPowers, within); err != nil {
		return nil, err
	}
	for group := within.group; ; group /= 2 {
		// Work-items share a bin only where each still has a fair run of segments.
		parts := max(1, min(group/16, 1<<bits.Len(uint(p.Average))/32))
		a.across = group / parts
		source := defines{
			"SIZE": p.Size, "BINS": p.bins, "REAL": p.host.real, "DB": p.DB, "LEAST": float32(leastPower),
			"ACROSS": a.across, "PARTS": parts,
		}.String() + averageSource
		if a.kernel, err = a.ends.Kernel(source, "", "average"); err != nil {
			return nil, err
		}
		if group <= max(1, a.kernel.MaxSize) {
			return a, nil
		}
		a.kernel.Release()
	}
}

func (a *averager) Launch(launch *flow.Launch) error {
	if err := a.powers.reserve(launch.Queue.Device(), min(a.batch, launch.Steps)*a.average*a.size*flow.F32.Size()); err != nil {
		return err
	}
	for first := 0; first < launch.Steps; first += a.batch {
		steps := min(a.batch, launch.Steps-first)
		if err := a.transform.run(launch, first*a.average, steps*a.average, a.powers.Mem); err != nil {
			return err
		}
		args := a.ends.Bind(a.kernel, launch)
		args.Mem(a.powers.Mem)
		program.Value(&args, uint32(a.average))
		program.Value(&args, uint32(first*a.bins))
		program.Value(&args, uint32(steps*a.bins))
		if err := args.Err(); err != nil {
			return err
		}
		if err := a.kernel.RunGroups(launch.Queue, ceilDiv(steps*a.bins, a.across)); err != nil {
			return err
		}
	}
	return nil
}

func (a *averager) Release() {
	a.kernel.Release()
	a.transform.release()
	a.powers.release()
	a.ends.Release()
}
