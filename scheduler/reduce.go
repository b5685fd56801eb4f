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

// workspace is where a probe's items are reduced, beside the stream: all that the
// stream's own queue does is copy them here.
type workspace struct {
	queue         *dma.Queue
	items, result dma.Buffer
	fault         atomic.Pointer[error]
	lent          bool // guarded by workspaces.mu
}

// Pending ignores the workspace's commands, which no task waits for.
func (*workspace) Pending(int) {}

// Failed fails the probe, and leaves the run alone.
func (w *workspace) Failed(err error) { w.fault.Store(&err) }

func (w *workspace) release() error {
	return errors.Join(w.queue.Close(), w.items.Release(), w.result.Release())
}

// workspaces are kept from one probe to the next, since freeing memory makes a GPU
// wait for all its work.
type workspaces struct {
	mu  sync.Mutex
	all []*workspace
}

func (s *workspaces) borrow(d *dma.Device) (_ *workspace, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, w := range s.all {
		if !w.lent && w.queue.Device() == d {
			w.lent = true
			return w, nil
		}
	}
	w := &workspace{lent: true}
	w.queue, err = dma.NewQueue(d, w, 0)
	if err == nil {
		s.all = append(s.all, w)
	}
	return w, err
}

// takeBack frees a workspace that is not idle, since a late copy would spoil the
// next probe's items.
func (s *workspaces) takeBack(w *workspace, idle bool) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if idle {
		w.lent = false
		return nil
	}
	s.all = slices.DeleteFunc(s.all, func(other *workspace) bool { return other == w })
	return w.release()
}

// release comes when no probe holds the devices.
func (s *workspaces) release() (err error) {
	for _, w := range s.all {
		err = errors.Join(err, w.release())
	}
	return err
}

// forProbe holds the devices for f, and gives its error to the block that is probed.
func (r *Running) forProbe(b *block, f func() error) error {
	return r.holdingDevices(func() error {
		if err := f(); err != nil {
			return b.model.Load().Blame(fmt.Errorf("probe: %w", err))
		}
		return nil
	})
}

// attachReducer gives a probe that has a reducer a workspace, if its items are on a device.
func (r *Running) attachReducer(b *block, p *probe) error {
	t := b.task.Load().plan
	if p.reducer == nil || t.Region == nil || t.Kind != plan.Kernel && t.Kind != plan.Gate {
		return nil
	}
	if d := t.Region.Device; p.reducer.SkipCPU && d.IsCPU() && d.Mapped {
		return nil
	}
	return r.forProbe(b, func() error {
		device, err := r.deviceSet.open(t.Region.Device.Description)
		if err != nil {
			return err
		}
		workspace, err := r.workspaces.borrow(device)
		if err != nil {
			return err
		}
		err = reserve(&workspace.items, p.items*p.reducer.Type.Size(), device.NewBuffer)
		if err := errors.Join(err, reserve(&workspace.result, p.reducer.Size, device.NewBuffer)); err != nil {
			return errors.Join(err, r.workspaces.takeBack(workspace, false))
		}
		p.workspace = workspace
		return nil
	})
}

// detachReducer comes once no task serves the probe any more.
func (r *Running) detachReducer(p *probe, finished bool) {
	if p.workspace != nil {
		idle := (finished && p.onDevice || p.taken == 0) && p.workspace.fault.Load() == nil
		// A run that has ended frees them all.
		_ = r.holdingDevices(func() error { return r.workspaces.takeBack(p.workspace, idle) })
	}
}

// reduce puts the reducer's result in the place of a full probe's items.
func (r *Running) reduce(b *block, p *probe) error {
	return r.forProbe(b, func() error {
		workspace := p.workspace
		result := workspace.result.Slice(0, p.reducer.Size)
		p.Bytes = make([]byte, result.Size)
		defer runtime.KeepAlive(p.Bytes)
		err := p.reducer.Run(workspace.queue, result, workspace.items.Slice(0, p.items*p.Stream.Type.Size()))
		if err == nil {
			b.count(probedBytes, uint64(result.Size))
			err = workspace.queue.Download(dma.View{Bytes: p.Bytes}, result)
		}
		if err = errors.Join(err, workspace.queue.Finish()); err == nil && workspace.fault.Load() != nil {
			err = *workspace.fault.Load()
		}
		return err
	})
}
