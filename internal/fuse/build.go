package fuse

import (
	"errors"

	"github.com/flowrun/flowrun/dma"
	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/internal/folding"
	"github.com/flowrun/flowrun/kernel/program"
)

// Build makes one kernel of a chain of element-wise blocks, each feeding the
// next. Only the first may have several inputs, or none. A launch's inputs are
// those of the first and its output is that of the last. A fault in a formula
// is a [*flow.Error] that names its block.
func Build(d *dma.Device, chain []folding.Inline) (flow.Launcher, error) {
	return build(d, chain, d.IsCPU())
}

func build(d *dma.Device, chain []folding.Inline, serial bool) (flow.Launcher, error) {
	if len(chain) == 0 {
		return nil, errors.New("fuse: a chain needs a formula")
	}
	l := &launcher{formulas: formulas{device: d}}
	l.layout = newLayout(chain[0].In, chain[len(chain)-1].Out, serial, d.MaxWorkGroupSize)
	body, err := l.formulas.chain(chain)
	if err != nil {
		return nil, err
	}
	for {
		source := l.formulas.source() + l.layout.source(body)
		if l.kernel, err = l.formulas.kernel(source, "", "flow_elementwise", l.layout.params()); err != nil {
			l.Release()
			return nil, err
		}
		if l.layout.group <= max(1, l.kernel.MaxSize) {
			l.kernel.Group = l.layout.group
			return l, nil
		}
		// A long chain may need so many registers that fewer work-items fit.
		l.layout.group = max(1, l.kernel.MaxSize)
		l.kernel.Release()
	}
}

type launcher struct {
	formulas formulas
	layout   layout
	kernel   *program.Kernel
}

func (l *launcher) Launch(launch *flow.Launch) error {
	out, span := l.layout.out, l.layout.span()
	count := launch.Steps * out.Len()
	args := l.kernel.Args(0)
	for i, t := range l.layout.in {
		args.View(launch.In[i], t.Elem().Size())
	}
	args.View(launch.Out[0], out.Elem().Size())
	program.Value(&args, uint64(count))
	program.Value(&args, launch.First*uint64(out.Len()))
	if err := args.Err(); err != nil {
		return err
	}
	return l.kernel.RunGroups(launch.Queue, (count+span-1)/span)
}

func (l *launcher) Release() {
	l.kernel.Release()
	l.formulas.release()
}
