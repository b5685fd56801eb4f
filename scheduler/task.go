package scheduler

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"sync/atomic"

	"github.com/flowrun/flowrun/internal/diag/limits"
)

// task is a block, a fused chain of blocks or a transfer, while it runs. It is
// the step loop that they all share: it decides when to call, and for how many
// steps. Each of its other jobs is a part with a file of its own.
type task struct {
	*worker
	chain
	execution *execution

	executor executor
	kernel   *kernelExecutor // the executor, if it is one
	plugin   *pluginExecutor // likewise
	trunk    *trunkExecutor  // likewise
	open     openCall        // nil between calls
	labels   labelCarrier
	changes  liveChanges
	handover handover
	memory   allocations
	meter    *meter // nil unless the run is profiled

	context   context.Context // its block's Env.Context
	interrupt context.CancelFunc

	phase      phase
	prefill    int // silent items still to be sent: see Shape.Lead
	limit      callLimit
	begun      bool        // a source has given an item
	productive bool        // its last call wrote something
	blocked    atomic.Bool // it has input, but no room for output
	failed     atomic.Bool
	unopened   error // why an expendable block of it could not be opened
}

// executor does one kind of work. Each is in a file named exec_*.go.
type executor interface {
	// call does some steps, and corrects each port's count where it did other
	// than the shape says. io.EOF means that the task has no more to do.
	call(steps int) error
}

// openCall is a call that a device or a plugin is still working on. Its task
// does nothing else, so a stop, a commit or a change finds it between two calls.
type openCall interface {
	// complete accounts for the call, if its results have arrived.
	complete() (moved bool, err error)
}

// callLimit ends a call before the next change or label. A Variable block that
// can use nothing of so few items is let past it.
type callLimit struct {
	steps      int  // the most in the current call
	label      int  // steps before the next label, if the call must end there
	tooFew     int  // steps whose labels do not end the next call
	pastChange bool // a change does not end the next call
}

type phase uint8

const (
	running  phase = iota
	waiting        // for the previous plan to let go of its blocks
	flushing       // its input has ended
	handing        // its blocks on to the next plan
	done
)

const mostSteps = math.MaxInt32

// step makes at most one call, and reports whether anything moved.
func (t *task) step() (moved bool, err error) {
	switch {
	case t.phase == waiting:
		return t.handover.take()
	case t.unopened != nil:
		return true, t.unopened
	case t.open != nil:
		return t.open.complete()
	case t.run.aborted.Load() || t.unwanted():
		return true, io.EOF
	case t.phase == handing || len(t.in) == 0 && t.phase == running && t.stays():
		return t.handover.give()
	case t.receiverFull():
		t.meter.enter(noRoom)
		return false, nil
	case t.prefill > 0:
		return t.offerPrefill()
	case t.phase == flushing || t.stopped():
		return t.flush()
	}
	return t.work()
}

func (t *task) work() (moved bool, err error) {
	if err := t.changes.applyDue(); err != nil {
		return true, err
	}
	steps, ended, err := t.input()
	if err != nil {
		return true, err
	}
	// Looking only now means that a change made before an item came applies to it.
	if took, err := t.changes.receive(); took || err != nil {
		return true, err
	}
	untilLabel := t.labels.untilLabel(t.limit.tooFew)
	if steps > 0 && t.main != nil {
		if changed, err := t.changes.followStream(untilLabel); changed || err != nil {
			return true, err
		}
		if t.limit.pastChange {
			t.changes.until = mostSteps
		}
	}
	mail := false
	if t.main != nil && len(t.main.MessagesIn) > 0 && t.kernel == nil { // a launch needs items
		var over bool
		mail, over = t.main.mail.news()
		if t.messageDriven() && !mail && !t.productive {
			steps, ended = 0, over
		}
	}
	switch {
	case ended && t.stays():
		return t.handover.give()
	case ended && !mail:
		t.phase = flushing
		return true, nil
	case steps == 0 && !mail && (!t.leaky() || !t.productive):
		return t.wait()
	}
	room, err := t.room()
	if err != nil {
		return true, err
	}
	if room == 0 && (steps == 0 || !t.leaky()) {
		return t.wait()
	}
	t.limit.label, t.limit.steps = untilLabel, min(t.changes.until, untilLabel)
	if steps = min(steps, room, t.limit.steps); t.kernel != nil {
		steps = min(steps, t.kernel.longestLaunch())
	}
	return true, t.account(steps, t.call(steps))
}

func (t *task) call(steps int) error {
	for _, r := range t.in {
		r.used = steps * r.consume
	}
	for _, w := range t.out {
		w.made = steps * w.produce
	}
	if t.shape.Variable && t.kernel == nil && !t.source() {
		t.offerAll(t.limit.steps)
	}
	if t.meter != nil {
		return t.meter.call(t, steps)
	}
	return t.executor.call(steps)
}

// account moves on after a call that has returned err.
func (t *task) account(steps int, err error) error {
	if t.open != nil || err != nil && !errors.Is(err, io.EOF) && len(t.in) > 0 {
		return err
	}
	idle, failed := t.advance()
	if failed == nil && idle && steps > 0 && !t.shape.Gate {
		failed = t.refuse(steps)
	}
	if failed != nil {
		return failed
	}
	return err
}

// input returns how many steps every input can give, or that one never will.
func (t *task) input() (steps int, ended bool, err error) {
	steps = mostSteps
	news, last := len(t.in) == 0, false // for a block that refused what it was offered
	for _, r := range t.in {
		ok, err := r.offer(max(r.consume, r.refused+1))
		exhausted := !ok && r.ended
		if err == nil && exhausted && r.owesSilence(&t.shape) && !t.stays() {
			ok, err = r.pad(&t.shape)
		}
		if err != nil {
			return 0, false, err
		}
		ended = ended || exhausted && r.items < r.consume
		news, last, steps = news || ok, last || exhausted, min(steps, r.items/r.consume)
	}
	if !news {
		return 0, ended || last && steps > 0, nil
	}
	return steps, ended, nil
}

// room returns how many steps every output can take.
func (t *task) room() (steps int, err error) {
	steps = mostSteps
	if t.shape.Gate {
		return steps, nil
	}
	for _, w := range t.out {
		items, err := w.room(w.produce)
		if err != nil {
			return 0, err
		}
		steps = min(steps, items/w.produce)
	}
	if t.blocked.Load() != (steps == 0) { // a store is a locked instruction
		t.blocked.Store(steps == 0)
	}
	return steps, nil
}

// wait is all that a task can do without input or room: send what it has, and
// if it is a join, keep a writer from being held up by its other inputs.
func (t *task) wait() (moved bool, err error) {
	if t.meter != nil && t.blocked.Load() {
		t.meter.enter(noRoom)
	} else if t.meter != nil {
		t.meter.enter(noInput)
	}
	if err := t.publish(false); err != nil || len(t.in) < 2 {
		return false, err
	}
	for _, r := range t.in {
		spilled, err := r.spill(int64(r.slack) + t.part.slack.Load()/int64(r.size))
		if err != nil {
			return false, err
		}
		moved = moved || spilled
	}
	return moved, nil
}

// advance accounts for a call: labels, probes, counters, positions and chunks.
func (t *task) advance() (idle bool, err error) {
	t.labels.carryAll()
	if err := t.serveProbes(); err != nil {
		return false, err
	}
	t.count()
	if len(t.in) == 0 && !t.begun && sum(t.main.written) > 0 {
		t.releasePrefills()
	}
	t.productive = t.leaky() && t.out[0].chunk == nil // it has kept what it was given
	t.limit.pastChange, t.limit.tooFew = false, 0
	for _, w := range t.out {
		t.productive, w.pos = t.productive || w.made > 0, w.pos+int64(w.made)
		if !t.shape.Gate {
			w.filled += w.made
		} else if r := t.in[0]; w.made > 0 {
			w.send(span{chunk: r.front.chunk, offset: r.front.offset + int(r.pos-r.first), count: w.made})
		}
	}
	idle, seam := !t.productive, false
	for _, r := range t.in {
		idle, seam = idle && r.used == 0, seam || r.front.chunk != nil && !r.inPlace()
		if err := r.advance(); err != nil {
			return false, err
		}
	}
	if seam { // the rest of the input's chunk is next, and belongs in the same output
		return idle, nil
	}
	return idle, t.publish(false)
}

// refuse notes that the block could use nothing, so that it is next offered more.
func (t *task) refuse(steps int) error {
	switch limit := &t.limit; {
	case limit.steps < mostSteps && limit.steps == limit.label:
		limit.tooFew = 2 * limit.label // lest it take a call a label
	case limit.steps < mostSteps && limit.steps == steps:
		limit.pastChange = true
	default:
		for _, r := range t.in {
			r.refused = r.items
			if r.items*r.size > limits.StepBytes {
				return fmt.Errorf("it has consumed nothing of %d waiting items", r.items)
			}
		}
	}
	return nil
}

// publish sends the outputs' chunks; those that batch only if all is set.
func (t *task) publish(all bool) error {
	if t.open != nil { // its items are in those chunks
		return nil
	}
	for _, w := range t.out {
		if all || !w.batch || w.filled == w.capacity {
			if err := w.publish(); err != nil {
				return err
			}
		}
	}
	return nil
}
