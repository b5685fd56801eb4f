package scheduler

import (
	"sync/atomic"

	"github.com/flowrun/flowrun/internal/block/instance"
)

// errand is a call that a plugin's process works on while the worker steps its
// other tasks. Until it is back the call is open, and its task does nothing
// else: so a stop, a commit or a change finds it between two calls.
//
// The worker itself collects a quick answer. Whatever takes waiting, it leaves
// to a goroutine, so a slow, hung or restarting plugin holds up no other task.
type errand struct {
	instance.Isolated
	steps  int // of the open call
	begun  bool
	rounds int // of the worker, since then

	left     bool // to the goroutine, which sets err and then clears awaited
	err      error
	awaited  atomic.Bool
	complete func()
}

func (t *task) newErrand() *errand {
	e := &errand{Isolated: t.main.Block.(instance.Isolated)}
	e.complete = func() {
		e.err = t.main.Work(&t.main.env)
		e.awaited.Store(false)
		t.Wake()
		t.part.Pending(-1)
	}
	return e
}

func (e *errand) open() bool { return e != nil && e.begun }

// watched reports whether it is for the worker to notice the answer.
func (e *errand) watched() bool { return e.open() && !e.left }

// slow reports, to any goroutine, that a call is out although the worker may be parked.
func (e *errand) slow() bool { return e != nil && e.awaited.Load() }

// beginErrand opens a call.
func (t *task) beginErrand(steps int) error {
	if err := t.lendForWork(); err != nil {
		return err
	}
	e := t.errand
	if e.steps, e.begun, e.left, e.rounds = steps, true, false, 0; !e.Begin(&t.main.env) {
		t.leaveErrand()
	}
	return nil
}

func (t *task) leaveErrand() {
	t.errand.left = true
	t.errand.awaited.Store(true)
	t.part.Pending(+1)
	go t.errand.complete()
}

// collect accounts for the open call, if it is back. It begins the next before
// any other task has its turn, because the plugin is idle until then.
func (t *task) collect() (moved bool, err error) {
	switch e := t.errand; {
	case e.left && !e.awaited.Load():
		err = e.err
	case e.left:
		return false, nil
	case e.Answered():
		err = t.main.Work(&t.main.env)
	default:
		if e.rounds++; e.rounds > batchRounds { // a worker that is never idle must still find out that it hangs
			t.leaveErrand()
		}
		return false, nil
	}
	t.errand.begun = false
	t.meter.endCall()
	if err = t.account(t.errand.steps, t.endWork(err)); err == nil {
		_, err = t.step()
	}
	return true, err
}

// watch has an idle worker look out briefly for its plugins' answers. It
// reports whether there is more to do; if not, the worker may park.
func (w *worker) watch() bool {
	var first *errand
	for _, t := range w.tasks {
		if t.errand.watched() {
			first = t.errand
			break
		}
	}
	if first == nil {
		return false
	}
	if first.Watch(w) {
		return true
	}
	for _, t := range w.tasks {
		if t.errand.watched() {
			t.leaveErrand()
		}
	}
	return false
}

// Needed implements instance.Watcher.
func (w *worker) Needed() bool {
	for _, t := range w.tasks {
		if t.errand.watched() && t.errand.Answered() {
			return true
		}
	}
	return w.state.Load() != awake
}
