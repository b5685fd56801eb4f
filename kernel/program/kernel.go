package program

import (
	"github.com/flowrun/flowrun/cl"
	"github.com/flowrun/flowrun/dma"
)

// A CPU device pays for each group, and vectorises within one. A GPU wants
// several groups on each compute unit.
const (
	groupOnCPU = 1024
	groupOnGPU = 256
)

// Kernel is a kernel object with its limits on one device. Arguments are part
// of the object, so each launcher has its own, and releases it.
type Kernel struct {
	cl.Kernel
	cl.WorkGroupInfo
	// Group is the work-group size of Run. It starts at a good one for the
	// device, and may be set to any up to MaxSize.
	Group int

	program         *entry
	cpu             bool
	source, variant string // what it is, for remembering its Group
	tuner           *tuner
}

// NewKernel builds source as [Build] does, and makes one of its kernels.
func NewKernel(d *dma.Device, source, options, name string) (*Kernel, error) {
	e, err := hold(d, source, options)
	if err != nil {
		return nil, err
	}
	k := &Kernel{program: e, cpu: d.IsCPU(), Group: groupOnGPU, source: source, variant: name + " " + options}
	if k.Kernel, err = e.program.Kernel(name); err != nil {
		e.release()
		return nil, err
	}
	if k.WorkGroupInfo, err = k.Kernel.WorkGroupInfo(d.Handle); err != nil {
		k.Release()
		return nil, err
	}
	if len(d.MaxWorkItemSizes) > 0 {
		k.MaxSize = min(k.MaxSize, d.MaxWorkItemSizes[0])
	}
	if k.cpu {
		k.Group = groupOnCPU
	}
	for k.Group > max(1, k.MaxSize) {
		k.Group /= 2
	}
	if k.RequiredSize[0] > 0 {
		k.Group = k.RequiredSize[0]
	}
	return k, nil
}

// Release frees the kernel object. A nil Kernel may be released.
func (k *Kernel) Release() {
	if k != nil {
		_ = k.Kernel.Release() // fails only for a handle that is not a kernel
		if k.Kernel = 0; k.tuner != nil {
			k.tuner.remember()
		}
		if k.program != nil {
			k.program.release()
			k.program = nil
		}
	}
}

// Run queues exactly n work-items, with get_global_id(0) from 0 to n-1: whole
// groups, and then what is left as a launch of its own. The kernel needs no
// bounds check. Unless Group divides n, it must use no other work-item
// function, and no barrier or local memory.
func (k *Kernel) Run(q *dma.Queue, n int) error {
	return k.RunRange(q, cl.Range{Global: [3]int{n}})
}

// RunRange is [Kernel.Run] along the first dimension of a range, whose other
// dimensions are passed on as they are.
func (k *Kernel) RunRange(q *dma.Queue, over cl.Range) error {
	if k.tuner != nil && !k.tuner.settled {
		defer k.try(q, over.Global[0])()
	}
	rest := over.Global[0] % k.Group
	over.Global[0], over.Local[0] = over.Global[0]-rest, k.Group
	if over.Global[0] > 0 {
		if err := q.Launch(k.Kernel, over); err != nil {
			return err
		}
	}
	if rest == 0 {
		return nil
	}
	over.Offset[0] += over.Global[0]
	over.Global[0], over.Local[0] = rest, rest
	if k.cpu {
		over.Local[0] = 1 // PoCL compiles the kernel again for each size of group
	}
	return q.Launch(k.Kernel, over)
}

// RunGroups queues whole groups of Group work-items, in one launch, for a
// kernel that works in groups or checks its own bounds.
func (k *Kernel) RunGroups(q *dma.Queue, groups int) error { return k.Run(q, groups*k.Group) }
