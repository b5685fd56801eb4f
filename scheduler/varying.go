package scheduler

import (
	"encoding/binary"
	"io"
	"sync/atomic"

	"github.com/flowrun/flowrun/dma"
	"github.com/flowrun/flowrun/flow"
)

// tally brings back how many items a kernel of a Variable shape has written.
// Until then the call is open, and its task does nothing else: so a stop, a
// commit or a change finds it between two calls, like any other.
type tally struct {
	device, host dma.View
	steps        int // of the open call, or 0
	arrived      atomic.Bool
	arrive       func()
}

func (t *task) newTally() (*tally, error) {
	c := &tally{}
	c.arrive = func() {
		c.arrived.Store(true)
		t.Wake()
	}
	// Pinned, because a driver may wait for a transfer to any other memory.
	for memory, view := range map[dma.Memory]*dma.View{dma.OnDevice: &c.device, dma.Pinned: &c.host} {
		own, err := t.newPool(dma.PoolConfig{Memory: memory, Device: t.device, Size: 4, Depth: 1, Writer: t.worker})
		if err != nil {
			return nil, err
		}
		chunk := own.Get()
		*view = chunk.View() // which lasts as long as the pool
		chunk.Release()
	}
	return c, nil
}

func (c *tally) open() bool { return c != nil && c.steps > 0 }

// launchVarying opens a call.
func (t *task) launchVarying(steps int) (err error) {
	if t.tally == nil {
		if t.tally, err = t.newTally(); err != nil {
			return t.unmade(err)
		}
	}
	c := t.tally
	t.launch.Count = c.device
	if err = t.launchSteps(steps); err == nil {
		err = t.queue.Download(c.host, c.device)
	}
	if err != nil {
		return t.unmade(err)
	}
	c.steps = steps
	t.queue.Then(c.arrive)
	return nil
}

// settle accounts for the open call, if its count has arrived.
func (t *task) settle() (moved bool, err error) {
	c := t.tally
	if !c.arrived.Swap(false) {
		return false, nil
	}
	steps, made := c.steps, int64(binary.LittleEndian.Uint32(c.host.Bytes))
	switch c.steps = 0; {
	case t.run.aborted.Load():
		return true, io.EOF
	case made > int64(steps*t.shape.Produce):
		return true, &flow.Error{Message: "its kernel says it wrote more items than it had room for", Hint: "a step may write at most produce items"}
	}
	for _, w := range t.out {
		w.made = int(made)
	}
	_, err = t.advance()
	return true, err
}
