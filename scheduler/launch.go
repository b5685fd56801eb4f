package scheduler

import (
	"encoding/binary"
	"io"
	"sync/atomic"

	"github.com/flowrun/flowrun/dma"
	"github.com/flowrun/flowrun/flow"
)

// pendingLaunch is a launch whose results the host needs: the count of a
// Variable shape, or what Launch.Then reads. Until they arrive the call is open,
// and its task does nothing else: so a stop, a commit or a change finds it
// between two calls, like any other.
type pendingLaunch struct {
	steps   int // of the open call, or 0
	arrived atomic.Bool
	arrive  func()

	count, hostCount dma.View
}

func (p *pendingLaunch) open() bool { return p.steps > 0 }

// smallBuffers returns memory on the task's device, and pinned memory to
// download it to: a driver may wait for a transfer to any other.
func (t *task) smallBuffers(size int) (device, host dma.View, err error) {
	for memory, view := range map[dma.Memory]*dma.View{dma.OnDevice: &device, dma.Pinned: &host} {
		own, err := t.newPool(dma.PoolConfig{Memory: memory, Device: t.device, Size: size, Depth: 1, Writer: t.worker})
		if err != nil {
			return device, host, err
		}
		chunk := own.Get()
		*view = chunk.View() // which lasts as long as the pool
		chunk.Release()
	}
	return device, host, nil
}

func (t *task) launchKernel(steps int) error {
	l, p := &t.launch, &t.pending
	if err := t.queueLaunch(steps); err != nil {
		return t.unmade(err)
	}
	if !t.shape.Variable && l.Then == nil {
		return t.takeBack(false, false)
	}
	if p.arrive == nil {
		p.arrive = func() {
			p.arrived.Store(true)
			t.Wake()
		}
	}
	p.steps = steps
	t.queue.Then(p.arrive)
	return nil
}

func (t *task) queueLaunch(steps int) (err error) {
	l, p := &t.launch, &t.pending
	if t.shape.Variable && p.count.Size == 0 {
		if p.count, p.hostCount, err = t.smallBuffers(4); err != nil {
			return err
		}
	}
	*l = flow.Launch{Queue: t.queue, Steps: steps, In: l.In[:0], Out: l.Out[:0], Count: p.count}
	for _, w := range t.out {
		l.Out = append(l.Out, w.view(w.made))
	}
	for i, r := range t.in {
		l.In, l.Padding = append(l.In, r.shown(t.shape.HistoryOn(i), r.used)), max(l.Padding, r.padding)
	}
	l.First, l.FirstOut = t.main.position()
	t.launched++
	if err := t.queue.SetOwner(t.plan, t.launched <= exactLaunches); err != nil {
		return err
	}
	if err := t.lend(); err != nil {
		return err
	}
	if err := t.main.Launch(t.launcher, l); err != nil || !t.shape.Variable {
		return err
	}
	return t.queue.Download(p.hostCount, p.count)
}

// finishLaunch accounts for the open call, if its results have arrived.
func (t *task) finishLaunch() (moved bool, err error) {
	p := &t.pending
	if !p.arrived.Swap(false) {
		return false, nil
	}
	p.steps = 0
	if t.run.aborted.Load() {
		return true, io.EOF
	}
	if t.launch.Then != nil {
		if err := t.main.Call(t.launch.Then); err != nil {
			return true, err
		}
	}
	if err := t.takeBack(false, false); err != nil {
		return true, err
	}
	for _, w := range t.out {
		if !t.shape.Variable {
			break
		}
		made := int64(binary.LittleEndian.Uint32(p.hostCount.Bytes))
		if made > int64(w.made) {
			return true, &flow.Error{
				Message: "its kernel says it wrote more items than it had room for",
				Hint:    "a step may write at most produce items",
			}
		}
		w.made = int(made)
	}
	_, err = t.advance()
	return true, err
}
