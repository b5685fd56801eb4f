package radio

import (
	"errors"

	"github.com/flowrun/flowrun/dma"
	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/internal/fuse"
	"github.com/flowrun/flowrun/kernel/program"
)

// launcher runs a kernel whose steps take one item. After FLOW_PARAMS the
// kernel has the uint channels, and then its own constants.
type launcher struct {
	in, out flow.Type
	history int
	// serial kernels have a work-item for each channel, not for each element.
	// Before channels they take the uint steps and the ulong first.
	serial bool
	table  dma.Buffer // released with the launcher

	ends   *fuse.Ends
	kernel *program.Kernel
}

func (l *launcher) build(target *flow.Target, source, options, name string, constants func(*program.Args)) (_ flow.Launcher, err error) {
	if l.ends, err = fuse.NewEnds(target, l.in, l.out, l.history, 1); err == nil {
		l.kernel, err = l.ends.Kernel(source, options, name)
	}
	if err == nil {
		args := l.kernel.Args(l.ends.Params() + 2*int(bit(l.serial)))
		program.Value(&args, uint32(l.in.Len()))
		constants(&args)
		err = args.Err()
	}
	if err != nil {
		l.Release()
		return nil, err
	}
	if l.serial { // there are few work-items, so spread them over the compute units
		l.kernel.Group = min(l.kernel.Group, 32)
	}
	return l, nil
}

func (l *launcher) Launch(launch *flow.Launch) error {
	args, channels := l.ends.Bind(l.kernel, launch), l.in.Len()
	if !l.serial {
		return errors.Join(args.Err(), l.kernel.Run(launch.Queue, launch.Steps*channels))
	}
	program.Value(&args, uint32(launch.Steps))
	program.Value(&args, launch.First)
	return errors.Join(args.Err(), l.kernel.RunGroups(launch.Queue, (channels+l.kernel.Group-1)/l.kernel.Group))
}

func (l *launcher) Release() {
	l.kernel.Release()
	l.ends.Release()
	_ = l.table.Release() // fails only for a handle that is not a buffer
}
