package spectral

import (
	"errors"

	"github.com/flowrun/flowrun/cl"
	"github.com/flowrun/flowrun/dma"
	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/internal/fuse"
	"github.com/flowrun/flowrun/kernel/program"
)

// ending is where a transform's frames go.
type ending bool

const (
	toOutput ending = false
	toPowers ending = true // each element's power, to a buffer
)

// transform runs an analysis on a device, as one kernel where a group holds a
// frame, and otherwise as stages with scratch between them.
type transform struct {
	ends         *fuse.Ends // the caller's
	kernels      []stageKernel
	taps, tables dma.Buffer
	between      [2]scratch

	size, turns int // size is that of a frame in scratch
	batch       int // frames in scratch
}

type stageKernel struct {
	*program.Kernel
	wide, columns int // columns in a frame, and in a group
}

// errCrowded says that a kernel needs too many registers for its group.
var errCrowded = errors.New("the device cannot run the transform's work-groups")

func newTransform(d *dma.Device, ends *fuse.Ends, a *analysis, end ending, within limits) (*transform, error) {
	for {
		t := &transform{ends: ends, turns: a.turns}
		err := t.build(d, a, end, within)
		if err == nil {
			return t, nil
		}
		t.release()
		if within.group /= 2; !errors.Is(err, errCrowded) || within.group == 0 {
			return nil, err
		}
	}
}

func (t *transform) build(d *dma.Device, a *analysis, end ending, within limits) (err error) {
	stages, tables := planStages(a, within)
	t.size = stages[0].size
	t.batch = max(1, within.scratch/t.size)
	for i, s := range stages {
		k, err := t.ends.Kernel(s.source(a, i == 0, i == len(stages)-1, end), "", "stage")
		if err != nil {
			return err
		}
		t.kernels = append(t.kernels, stageKernel{k, s.size / s.length, s.columns})
		if k.Group > max(1, k.MaxSize) {
			return errCrowded
		}
	}
	if t.tables, err = d.NewBufferOf(flow.Cast[byte](tables)); err == nil && a.taps != nil {
		t.taps, err = d.NewBufferOf(flow.Cast[byte](a.taps))
	}
	return err
}

// run queues count frames of the launch, from first. With the ending toPowers
// they fill powers from its start.
func (t *transform) run(launch *flow.Launch, first, count int, powers cl.Mem) error {
	batch := count
	if len(t.kernels) > 1 {
		batch = min(count, t.batch)
	}
	for i := range min(len(t.between), len(t.kernels)-1) {
		if err := t.between[i].reserve(launch.Queue.Device(), batch*t.size*elementBytes); err != nil {
			return err
		}
	}
	for done := 0; done < count; done += batch {
		frames := min(batch, count-done)
		var src cl.Mem
		for i, k := range t.kernels {
			dst := powers
			if i < len(t.kernels)-1 {
				dst = t.between[i%2].Mem
			}
			args := t.ends.Bind(k.Kernel, launch)
			args.Mem(src)
			args.Mem(dst)
			program.Value(&args, uint32(first+done))
			program.Value(&args, uint32(frames))
			program.Value(&args, uint32(done))
			program.Value(&args, uint32((launch.FirstOut+uint64(first+done))%uint64(t.turns)))
			args.Mem(t.taps.Mem)
			args.Mem(t.tables.Mem)
			if err := args.Err(); err != nil {
				return err
			}
			if err := k.RunGroups(launch.Queue, ceilDiv(frames*k.wide, k.columns)); err != nil {
				return err
			}
			src = dst
		}
	}
	return nil
}

// release frees all but the ends. A nil transform may be released.
func (t *transform) release() {
	if t == nil {
		return
	}
	for _, k := range t.kernels {
		k.Release()
	}
	t.between[0].release()
	t.between[1].release()
	_, _ = t.taps.Release(), t.tables.Release() // they fail only for a handle that is no buffer
}

// scratch is device memory that grows to what the launches need.
type scratch struct{ dma.Buffer }

func (s *scratch) reserve(d *dma.Device, bytes int) (err error) {
	if s.Size < bytes {
		s.release()
		s.Buffer, err = d.NewBuffer(bytes)
	}
	return err
}

func (s *scratch) release() { _ = s.Release() }
