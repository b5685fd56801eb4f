package scheduler

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"sync/atomic"

	"github.com/flowrun/flowrun/dma"
	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/internal/diag/limits"
	"github.com/flowrun/flowrun/internal/plan"
)

// task is a block, a fused chain of blocks or a transfer, while it runs. This
// file is the work loop that they all share; actions.go is where they differ.
type task struct {
	*worker
	assembly *assembly
	plan     *plan.Task
	blocks   []*block
	main     *block // nil in a transfer
	shape    flow.Shape
	shared   bool // its block is lent only shared memory
	in       []*reader
	out      []*writer
	routes   []*route
	joints   []*edgeCounters // of the edges between its blocks

	// act does some steps, and corrects each port's count where it did other
	// than the shape says. io.EOF means that the task has no more to do.
	act      func(steps int) error
	device   *dma.Device // of a kernel
	queue    *dma.Queue  // where its commands go
	launcher flow.Launcher
	launch   flow.Launch
	launched int // times, since the launcher was built
	pending  pendingLaunch
	clips    *clipCounts
	errand   *errand // of a plugin
	crew     *crew
	strips   dma.Buffer // between fused blocks on the host
	meter    *meter     // nil unless the run is profiled
	pools    []*dma.Pool
	uploads  [][]byte // of silence, which must outlive their commands

	context   context.Context // its block's Env.Context
	interrupt context.CancelFunc

	carrier
	phase      phase
	lead       int         // silent items still to be sent
	begun      bool        // a source has given an item
	limit      int         // steps before the next change
	cut        int         // steps before the next label, if the call must end there
	tooFew     int         // the block could use nothing of so many steps, before a label
	productive bool        // its last call wrote something
	cramped    bool        // its last call could use nothing before the limit
	blocked    atomic.Bool // it has input, but no room for output

	awaited, batons []*baton // by block: from the previous plan, and for the next
	carried         []carried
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
		return t.takeOver()
	case t.pending.open():
		return t.finishLaunch()
	case t.errand.open():
		return t.collect()
	case t.run.aborted.Load() || t.unwanted():
		return true, io.EOF
	case t.phase == handing || len(t.in) == 0 && t.phase == running && t.stays():
		return t.handOver()
	case t.heldUp():
		t.meter.enter(noRoom)
		return false, nil
	case t.lead > 0:
		return t.offerLead()
	case t.phase == flushing || t.stopped():
		return t.flush()
	}
	return t.work()
}

func (t *task) work() (moved bool, err error) {
	if err := t.applyChanges(); err != nil {
		return true, err
	}
	steps, ended, err := t.input()
	if err != nil {
		return true, err
	}
	// Looking only now means that a change made before an item came applies to it.
	if changed, err := t.noticeChanges(steps > 0); changed || err != nil {
		return true, err
	}
	mail := false
	if t.main != nil && len(t.main.MessagesIn) > 0 && t.plan.Kind != plan.Kernel { // a launch needs items
		var over bool
		if mail, over = t.main.mail.news(); t.messageDriven() && !mail && !t.productive {
			steps, ended = 0, over
		}
	}
	switch {
	case ended && t.stays():
		return t.handOver()
	case ended && !mail:
		t.phase = flushing
		return true, nil
	case steps == 0 && !mail:
		return t.wait()
	}
	room, err := t.room()
	if err != nil {
		return true, err
	}
	if room == 0 {
		return t.wait()
	}
	t.cut = t.untilLabel()
	t.limit = min(t.limit, t.cut)
	return true, t.call(min(steps, room, t.limit))
}

func (t *task) call(steps int) error {
	for _, r := range t.in {
		r.used = steps * r.consume
	}
	for _, w := range t.out {
		w.made = steps * w.produce
	}
	return t.account(steps, t.act(steps))
}

// inCall reports whether a device or a plugin is still at the last call.
func (t *task) inCall() bool { return t.pending.open() || t.errand.open() }

// account moves on after a call that has returned err.
func (t *task) account(steps int, err error) error {
	if t.inCall() || err != nil && !errors.Is(err, io.EOF) && len(t.in) > 0 {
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

// messageDriven reports whether the block has nothing to do without messages.
func (t *task) messageDriven() bool {
	return len(t.in) == 0 && len(t.plan.Main.MessagesIn) > 0 && (len(t.out) == 0 || t.shape.Variable)
}

// input returns how many steps every input can give, or that one never will.
func (t *task) input() (steps int, ended bool, err error) {
	steps = mostSteps
	news, last := len(t.in) == 0, false // for a block that refused what it was offered
	for _, r := range t.in {
		ok, err := r.offer(max(r.consume, r.refused+1))
		exhausted := !ok && r.ended
		if err == nil && exhausted && t.shape.Pad && r.items > 0 && r.items < r.consume && r.padding == 0 && !t.stays() {
			ok, err = r.pad()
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
	if steps = mostSteps; t.shape.Gate {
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
	if t.meter != nil {
		t.meter.wait(t.blocked.Load())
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
	t.carryLabels()
	if err := t.serveProbes(); err != nil {
		return false, err
	}
	t.count()
	if len(t.in) == 0 && !t.begun && sum(t.main.written) > 0 {
		t.releaseLeads()
	}
	t.productive, t.cramped, t.tooFew = false, false, 0
	for _, w := range t.out {
		t.productive, w.pos = t.productive || w.made > 0, w.pos+int64(w.made)
		if !t.shape.Gate {
			w.filled += w.made
		} else if r := t.in[0]; w.made > 0 {
			w.send(span{r.front.chunk, r.front.offset + int(r.pos-r.first), w.made})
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
	if t.limit == t.cut && t.cut < mostSteps {
		t.tooFew = 2 * t.cut // lest it take a call a label
		return nil
	}
	if t.cramped = steps == t.limit && t.limit < mostSteps; t.cramped {
		return nil
	}
	for _, r := range t.in {
		if r.refused = r.items; r.items*r.size > limits.StepBytes {
			return fmt.Errorf("it has consumed nothing of %d waiting items", r.items)
		}
	}
	return nil
}

// publish sends the outputs' chunks; those that batch only if all is set.
func (t *task) publish(all bool) error {
	if t.inCall() { // its items are in those chunks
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
