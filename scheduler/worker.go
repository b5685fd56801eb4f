package scheduler

import (
	"slices"
	"sync/atomic"
	"time"

	"github.com/flowrun/flowrun/dma"
)

// worker is a goroutine that steps its tasks in stream order, and parks when
// none can move.
type worker struct {
	run     *Running
	part    *part
	tasks   []*task
	plugins []*pluginExecutor // of its tasks
	queues  []*dma.Queue
	polled  *dma.Queue // of a serial region that it runs
	state   atomic.Int32
	wake    chan struct{}
}

const (
	awake   int32 = iota
	alerted       // something has changed since the round began
	parked
)

// batchRounds bounds how long a busy worker holds a partly filled chunk.
const batchRounds = 32

// Wake has the worker look at its tasks again. Any goroutine may call it.
func (w *worker) Wake() {
	for {
		switch state := w.state.Load(); {
		case state == alerted || state == awake && w.state.CompareAndSwap(awake, alerted):
			return
		case state == parked:
			// Count first, so that the part is never seen as idle in between.
			w.part.Pending(+1)
			if w.state.CompareAndSwap(parked, alerted) {
				w.wake <- struct{}{}
				return
			}
			w.part.Pending(-1)
		}
	}
}

func (w *worker) loop() {
	defer w.part.leave(w)
	for round := 1; len(w.tasks) > 0; round++ {
		w.state.Store(awake)
		moved := w.round()
		if !moved || round%batchRounds == 0 {
			w.handOn()
			w.poll(!moved)
		}
		if !moved && !w.watchPlugins() && w.state.CompareAndSwap(awake, parked) {
			w.part.Pending(-1)
			<-w.wake
			w.poll(false)
		}
	}
	w.handOn()
	if w.polled != nil {
		w.polled.Leave()
	}
}

// pollFor is about what it costs to park and be woken through another goroutine.
const pollFor = 200 * time.Microsecond

// poll sees to the device's finished commands. An idle worker goes on until it
// has something to do, or else leaves them to the queue so that it can park.
func (w *worker) poll(idle bool) {
	if w.polled == nil {
		return
	}
	more := w.polled.Poll()
	if !idle {
		return
	}
	if !w.polled.Device().IsCPU() { // whose kernels need the core
		for began := time.Now(); more && w.state.Load() == awake && time.Since(began) < pollFor; {
			more = w.polled.Poll()
		}
	}
	if w.state.Load() == awake {
		w.polled.Leave()
	}
}

func (w *worker) round() (moved bool) {
	ended := false
	for _, t := range w.tasks {
		stepped, err := t.step()
		if err != nil {
			t.finish(err)
			ended = true
		}
		moved = moved || stepped || ended
	}
	if ended {
		w.tasks = slices.DeleteFunc(w.tasks, func(t *task) bool { return t.phase == done })
	}
	return moved
}

// handOn lets go of everything that others may be waiting for.
func (w *worker) handOn() {
	for _, t := range w.tasks {
		t.fail(t.publish(true))
	}
	for _, q := range w.queues {
		q.Submit()
	}
}
