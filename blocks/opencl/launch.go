package opencl

import (
	"errors"
	"fmt"

	"github.com/flowrun/flowrun/cl"
	"github.com/flowrun/flowrun/dma"
	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/internal/program"
)

type launcher struct {
	kernel    *program.Kernel
	arguments []argument
	held      []cl.Mem
	frame     frame
	consume   int // what n_items counts for a step: in a source, its output
	workItems int
	tellSizes bool // the kernel was built with workitems.cl
}

func (l *launcher) Launch(launch *flow.Launch) error {
	steps := launch.Steps * l.frame.steps
	in, out := launch.In, launch.Out
	offsets := l.kernel.Args(len(l.arguments))
	var room [8]byte
	for i := range l.arguments {
		a, args := &l.arguments[i], l.kernel.Args(i)
		var view dma.View
		switch a.role {
		case input:
			view, in = in[0], in[1:]
			view.Offset += l.frame.surplus * a.Type.Size()
			args.Mem(view.Mem)
		case output:
			view, out = out[0], out[1:]
			args.Mem(view.Mem)
		case itemCount:
			args.Bytes(countBytes(&room, a.Type.Part, uint64(steps*l.consume)))
		case firstItem:
			args.Bytes(countBytes(&room, a.Type.Part, launch.First*uint64(l.frame.values)))
		}
		if a.Offset {
			if view.Offset%a.Type.Size() != 0 {
				return fmt.Errorf("the port %q starts at byte %d, which is not aligned to a %s", a.Name, view.Offset, a.Type.Name)
			}
			program.Value(&offsets, uint64(view.Offset/a.Type.Size()))
		}
		if err := errors.Join(args.Err(), offsets.Err()); err != nil {
			return err
		}
	}
	n := steps * l.workItems
	if l.tellSizes {
		return l.kernel.RunRange(launch.Queue, cl.Range{
			Dims: 3, Offset: [3]int{0, n, l.kernel.Group}, Global: [3]int{n, 1, 1}, Local: [3]int{0, 1, 1},
		})
	}
	return l.kernel.Run(launch.Queue, n)
}

func (l *launcher) Release() {
	l.kernel.Release()
	for _, mem := range l.held {
		_ = mem.Release() // fails only for a handle that is not a buffer
	}
	l.held = nil
}
