package opencl

import (
	_ "embed"
	"fmt"
	"math"

	"github.com/flowrun/flowrun/dma"
	"github.com/flowrun/flowrun/kernel/program"
)

//go:embed pack.cl
var packSource string

const (
	run       = 64 // counts that one work-item adds up
	countSize = 4  // bytes of a uint
)

// packer moves items between a kernel's slots and a stream, which has no gaps.
type packer struct {
	sum, spread, gather, respace *program.Kernel
	sums                         dma.Scratch
}

func (p *packer) build(d *dma.Device) (err error) {
	for name, kernel := range map[string]**program.Kernel{"sum": &p.sum, "spread": &p.spread, "gather": &p.gather, "respace": &p.respace} {
		if *kernel, err = program.NewKernel(d, packSource, fmt.Sprint("-DRUN=", run), name); err != nil {
			return err
		}
	}
	return nil
}

func (p *packer) release() {
	for _, kernel := range []*program.Kernel{p.sum, p.spread, p.gather, p.respace} {
		kernel.Release()
	}
	_ = p.sums.Release() // fails only for a handle that is not a buffer
}

// scan turns counts of at most slots into running totals, and copies the last to total.
func (p *packer) scan(q *dma.Queue, counts dma.View, slots int, total dma.View) error {
	const mostLevels = 8 // each rounds up by less than one sum
	sums, err := p.sums.Take(q.Device(), counts.Size/(run-1)+mostLevels*countSize)
	if err != nil {
		return err
	}
	if err := p.scanLevel(q, counts, sums, uint32(slots)); err != nil {
		return err
	}
	return q.Copy(total, counts.Slice(counts.Size-countSize, countSize))
}

func (p *packer) scanLevel(q *dma.Queue, counts, room dma.View, slots uint32) error {
	n := counts.Size / countSize
	runs := (n + run - 1) / run
	launch := func(kernel *program.Kernel) error {
		args := kernel.Args(0)
		args.Mem(counts.Mem)
		args.View(room, countSize)
		program.Value(&args, uint64(counts.Offset/countSize))
		program.Value(&args, uint64(n))
		program.Value(&args, slots)
		return runSet(q, kernel, &args, runs)
	}
	if used := runs * countSize; runs > 1 {
		if err := launch(p.sum); err != nil {
			return err
		}
		if err := p.scanLevel(q, room.Slice(0, used), room.Slice(used, room.Size-used), math.MaxUint32); err != nil {
			return err
		}
	}
	return launch(p.spread)
}

// pack copies the filled slots of an argument to the start of its output.
func (p *packer) pack(q *dma.Queue, out, slots, totals dma.View, a *argument) error {
	args := p.gather.Args(0)
	args.View(out, 1)
	args.Mem(slots.Mem)
	args.Mem(totals.Mem)
	program.Value(&args, uint32(a.step))
	program.Value(&args, uint32(a.Type.Item().Size()))
	program.Value(&args, uint32(a.valueSize()))
	return runSet(q, p.gather, &args, slots.Size/a.valueSize())
}

// copySpaced copies n values between views that space them differently.
func (p *packer) copySpaced(q *dma.Queue, to, from dma.View, n int) error {
	args := p.respace.Args(0)
	args.View(to, 1)
	args.View(from, 1)
	program.Value(&args, uint32(to.Size/n))
	program.Value(&args, uint32(from.Size/n))
	return runSet(q, p.respace, &args, n)
}

func runSet(q *dma.Queue, kernel *program.Kernel, args *program.Args, n int) error {
	if err := args.Err(); err != nil {
		return err
	}
	return kernel.Run(q, n)
}
