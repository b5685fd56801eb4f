package scheduler

import (
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/flowrun/flowrun/dma"
	"github.com/flowrun/flowrun/internal/plan"
)

// bench is where a probe's items are reduced, beside the stream: all that the
// stream's own queue does is copy them here.
type bench struct {
	queue         *dma.Queue
	items, result dma.Buffer
	fault         atomic.Pointer[error]
	lent          bool // guarded by benches.mu
}

// Pending ignores the bench's commands, which no task waits for.
func (*bench) Pending(int) {}

// Failed fails the probe, and leaves the run alone.
func (b *bench) Failed(err error) { b.fault.Store(&err) }

func (b *bench) release() error {
	return errors.Join(b.queue.Close(), b.items.Release(), b.result.Release())
}

// benches are kept from one probe to the next, since freeing memory makes a GPU
// wait for all its work.
type benches struct {
	mu  sync.Mutex
	all []*bench
}

func (s *benches) borrow(d *dma.Device) (_ *bench, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, b := range s.all {
		if !b.lent && b.queue.Device() == d {
			b.lent = true
			return b, nil
		}
	}
	b := &bench{lent: true}
	if b.queue, err = dma.NewQueue(d, b, 0); err != nil {
		return nil, err
	}
	s.all = append(s.all, b)
	return b, nil
}

// takeBack frees a bench that is not idle, since a late copy would spoil the
// next probe's items.
func (s *benches) takeBack(b *bench, idle bool) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if b.lent = false; idle {
		return nil
	}
	s.all = slices.DeleteFunc(s.all, func(other *bench) bool { return other == b })
	return b.release()
}

// release comes when no probe holds the devices.
func (s *benches) release() (err error) {
	for _, b := range s.all {
		err = errors.Join(err, b.release())
	}
	return err
}

func (b *bench) reserve(buffer *dma.Buffer, size int) (err error) {
	if buffer.Size < size {
		if err = buffer.Release(); err == nil {
			*buffer, err = b.queue.Device().NewBuffer(size)
		}
	}
	return err
}

// useBench holds the devices for f, and gives its error to the block that is probed.
func (r *Running) useBench(b *block, f func() error) error {
	return r.holdingDevices(func() error {
		if err := f(); err != nil {
			return b.model.Load().Blame(fmt.Errorf("probe: %w", err))
		}
		return nil
	})
}

// equipProbe gives a probe that has a reducer a bench, if its items are on a device.
func (r *Running) equipProbe(b *block, p *probe) error {
	t := b.task.Load().plan
	if p.reducer == nil || t.Region == nil || t.Kind != plan.Kernel && t.Kind != plan.Gate {
		return nil
	}
	if d := t.Region.Device; p.reducer.SkipCPU && d.IsCPU() && d.Mapped {
		return nil
	}
	return r.useBench(b, func() error {
		device, err := r.keeper.open(t.Region.Device.Description)
		if err != nil {
			return err
		}
		bench, err := r.benches.borrow(device)
		if err != nil {
			return err
		}
		if err := errors.Join(bench.reserve(&bench.items, p.items*p.reducer.Type.Size()), bench.reserve(&bench.result, p.reducer.Size)); err != nil {
			return errors.Join(err, r.benches.takeBack(bench, false))
		}
		p.bench = bench
		return nil
	})
}

// unequipProbe comes once no task serves the probe any more.
func (r *Running) unequipProbe(p *probe, finished bool) {
	if p.bench != nil {
		idle := (finished && p.onBench || p.taken == 0) && p.bench.fault.Load() == nil
		_ = r.holdingDevices(func() error { return r.benches.takeBack(p.bench, idle) }) // a run that has ended frees them all
	}
}

// reduce puts the reducer's result in the place of a full probe's items.
func (r *Running) reduce(b *block, p *probe) error {
	return r.useBench(b, func() error {
		bench := p.bench
		result := bench.result.Slice(0, p.reducer.Size)
		p.Bytes = make([]byte, result.Size)
		defer runtime.KeepAlive(p.Bytes)
		err := p.reducer.Run(bench.queue, result, bench.items.Slice(0, p.items*p.Stream.Type.Size()))
		if err == nil {
			b.count(probedBytes, uint64(result.Size))
			err = bench.queue.Download(dma.View{Bytes: p.Bytes}, result)
		}
		if err = errors.Join(err, bench.queue.Finish()); err == nil && bench.fault.Load() != nil {
			err = *bench.fault.Load()
		}
		return err
	})
}
