package scheduler

import (
	"errors"
	"fmt"
	"slices"

	"github.com/flowrun/flowrun/cl"
	"github.com/flowrun/flowrun/internal/plan"
)

// mostHeadroom bounds what must be free on a device beside the pools.
const mostHeadroom = 1 << 30

// allocate gives every task its pools. OpenCL does not tell how much of a
// device's memory others hold, so it tries, and halves the chunks until they fit.
func (a *assembly) allocate() error {
	needed := map[*plan.Device]int64{} // before the last halving
	for {
		short, err := a.tryPools()
		if short == nil {
			if err == nil {
				a.announceShrinking()
			}
			return err
		}
		need, before := a.plan.Need(short), needed[short]
		futile := err == nil && before > 0 && plan.FreedLittle(before, need)
		switch needed[short] = need; {
		case !futile && a.plan.Shrink(short):
		case err == nil: // only headroom is lacking, which may never be needed
			a.announceShrinking()
			return nil
		default:
			refusal, _ := errors.AsType[*cl.Error](err)
			return a.plan.Shortage(short, fmt.Sprintf(" but not that much free (%v)", refusal), err)
		}
		clear(a.stocks)
		for _, t := range a.tasks {
			if err := t.closePools(); err != nil {
				return t.blame(err)
			}
		}
	}
}

// tryPools returns the device that is short of memory, if one is.
func (a *assembly) tryPools() (short *plan.Device, err error) {
	for _, t := range a.tasks {
		for i, s := range t.plan.Out {
			if t.plan.Kind == plan.Gate && t.lead == 0 {
				continue
			}
			if err := a.addPool(t, t.out[i], s); s.Owner != nil && outOfMemory(err) {
				return s.Owner, err
			} else if err != nil {
				return nil, t.blame(err)
			}
		}
	}
	for _, d := range a.plan.Devices {
		if !a.hasHeadroom(d) {
			return d, nil
		}
	}
	return nil, nil
}

// hasHeadroom reports whether as much again as the pools take is free. Seams
// and kernels' scratch buffers are sized by the chunks that come, so they are
// allocated when the stream is running, too late to shrink anything.
func (a *assembly) hasHeadroom(d *plan.Device) bool {
	size := min(a.plan.Need(d), d.MaxAllocation, mostHeadroom)
	if d.IsCPU() || size == 0 { // the system promises any amount
		return true
	}
	spare, err := a.run.devices[d.ID].NewBuffer(int(size))
	return !outOfMemory(errors.Join(err, spare.Release()))
}

func outOfMemory(err error) bool {
	return slices.ContainsFunc([]cl.Status{cl.MemObjectAllocationFailure, cl.OutOfResources, cl.OutOfHostMemory, cl.InvalidBufferSize},
		func(code cl.Status) bool { return errors.Is(err, code) })
}

func (a *assembly) announceShrinking() {
	for _, d := range a.plan.Devices {
		if d.Wanted > 0 {
			a.run.options.Logger.Info(fmt.Sprintf("memory is short on %s, so the chunks are smaller: they take %s in place of %s",
				d.Name, plan.Bytes(a.plan.Need(d)), plan.Bytes(d.Wanted)))
		}
	}
}

func (t *task) closePools() (err error) {
	for _, p := range t.pools {
		err = errors.Join(err, p.Close())
	}
	t.pools = nil
	return err
}
