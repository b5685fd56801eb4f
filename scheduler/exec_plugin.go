package scheduler

import (
	"math/bits"
	"slices"
	"sync/atomic"

	"github.com/flowrun/flowrun/dma"
	"github.com/flowrun/flowrun/internal/block/instance"
)

// pluginExecutor has a plugin's process work on a call while the worker steps
// its other tasks.
//
// The worker itself collects a quick answer. Whatever takes waiting, it leaves
// to a goroutine, so a slow, hung or restarting plugin holds up no other task.
type pluginExecutor struct {
	hostExecutor
	task    *task
	process instance.Isolated
	steps   int  // of the open call
	rounds  int  // of the worker, since then
	polled  bool // it is for the worker to notice the answer

	waiting atomic.Bool // the goroutine is, and sets err before it clears this
	err     error
	wait    func() // the goroutine, made once
}

func newPluginExecutor(t *task) *pluginExecutor {
	p := &pluginExecutor{task: t, process: t.main.Block.(instance.Isolated)}
	p.hostExecutor = hostExecutor{chain: &t.chain, context: t.context, shared: true}
	p.wait = func() {
		p.err = p.main.Work(&p.main.env)
		p.waiting.Store(false)
		t.Wake()
		t.part.Pending(-1)
	}
	return p
}

func (p *pluginExecutor) call(steps int) error {
	if err := p.lendPorts(); err != nil {
		return err
	}
	p.task.open, p.steps, p.rounds, p.polled = p, steps, 0, true
	if !p.process.Begin(&p.main.env) {
		p.stopPolling()
	}
	return nil
}

// stopPolling leaves the open call, if there is one, to the goroutine.
func (p *pluginExecutor) stopPolling() {
	if p.polled {
		p.polled = false
		p.waiting.Store(true)
		p.task.part.Pending(+1)
		go p.wait()
	}
}

// complete begins the next call before any other task has its turn, because
// the plugin is idle until then.
func (p *pluginExecutor) complete() (moved bool, err error) {
	switch {
	case !p.polled && p.waiting.Load():
		return false, nil
	case !p.polled:
		err = p.err
	case p.process.Answered():
		err = p.main.Work(&p.main.env)
	default:
		p.rounds++
		if p.rounds > batchRounds { // a worker that is never idle must still find out that it hangs
			p.stopPolling()
		}
		return false, nil
	}
	t := p.task
	t.open, p.polled = nil, false
	t.meter.endCall()
	if err = t.account(p.steps, p.endWork(err)); err == nil {
		_, err = t.step()
	}
	return true, err
}

// watchPlugins has an idle worker look out briefly for its plugins' answers. It
// reports whether there is more to do; if not, the worker may park.
func (w *worker) watchPlugins() bool {
	first := slices.IndexFunc(w.plugins, func(p *pluginExecutor) bool { return p.polled })
	if first >= 0 && w.plugins[first].process.Watch(w) {
		return true
	}
	for _, p := range w.plugins {
		p.stopPolling()
	}
	return false
}

// Needed implements instance.Watcher.
func (w *worker) Needed() bool {
	answered := func(p *pluginExecutor) bool { return p.polled && p.process.Answered() }
	return slices.ContainsFunc(w.plugins, answered) || w.state.Load() != awake
}

// share tells a plugin's ports which segments hold what they are lent. The plan
// put it all in shared memory, but a driver may have refused to use that for a
// chunk: those items go through a spare buffer, and are counted.
func (c *chain) share() error {
	for i, r := range c.in {
		p := c.main.In[i].State
		p.Segment = r.window.Segment()
		if p.Segment != nil || len(p.Bytes) == 0 {
			continue
		}
		if err := reserve(&r.spare, 1<<bits.Len(uint(len(p.Bytes)-1)), dma.NewSharedBuffer); err != nil {
			return err
		}
		n := copy(r.spare.Bytes, p.Bytes)
		p.Bytes, p.Segment = r.spare.Bytes[:n], r.spare.Segment()
		r.edge.copied.Add(uint64(n))
	}
	for i, w := range c.out {
		p := c.main.Out[i].State
		p.Segment = w.chunk.View().Segment()
		if p.Segment != nil {
			continue
		}
		if err := reserve(&w.spare, w.capacity*w.size, dma.NewSharedBuffer); err != nil {
			return err
		}
		p.Bytes, p.Segment = w.spare.Bytes[:len(p.Bytes)], w.spare.Segment()
	}
	return nil
}

// unshare moves what a plugin wrote to the spare buffers into the chunks.
func (c *chain) unshare() {
	for _, w := range c.out {
		if room := w.view(w.made); room.Segment() == nil {
			if n := copy(room.Bytes, w.spare.Bytes); len(w.readers) > 0 {
				w.readers[0].edge.copied.Add(uint64(n))
			}
		}
	}
}
