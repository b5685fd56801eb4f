package scheduler

import (
	"errors"
	"fmt"
	"io"
	"math"
	"sync/atomic"

	"github.com/flowrun/flowrun/dma"
	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/internal/instance"
	"github.com/flowrun/flowrun/internal/plan"
)

// task is a block, a fused chain of blocks or a transfer, while it runs. This
// file is the work loop that they all share; actions.go is where they differ.
type task struct {
	*worker
	plan   *plan.Task
	blocks []*block
	main   *block // nil in a transfer
	shape  flow.Shape
	in     []*reader
	out    []*writer

	// act does some steps, and corrects each port's count where it did other
	// than the shape says. io.EOF means that the task has no more to do.
	act       func(steps int) error
	queue     *dma.Queue // where its commands go
	readQueue *dma.Queue // the same, unless it reads its input on the host alone
	launcher  flow.Launcher
	launch    flow.Launch
	crew      *crew

	lead     int // zeros still to be sent
	flushing bool
	done     bool
	blocked  atomic.Bool // it has input, but no room for output
}

// step makes at most one call, and reports whether anything moved.
func (t *task) step() (moved bool, err error) {
	switch {
	case t.run.aborted.Load() || t.unwanted():
		return true, io.EOF
	case t.lead > 0:
		return true, t.sendLead()
	case t.flushing:
		return t.flush()
	}
	steps, ended, err := t.input()
	if ended {
		t.flushing = true
		return true, nil
	}
	if steps > 0 && err == nil {
		steps, err = t.room(steps)
	}
	if err != nil {
		return false, err
	}
	if steps == 0 {
		return t.wait()
	}
	for _, r := range t.in {
		r.used = steps * t.shape.Consume
	}
	for _, w := range t.out {
		w.made = steps * t.shape.Produce
	}
	if err = t.act(steps); err != nil && !errors.Is(err, io.EOF) && len(t.in) > 0 {
		return true, err
	}
	if failed := t.advance(); failed != nil {
		return true, failed
	}
	return true, err
}

// unwanted reports whether a source has been told to stop, or any task has
// lost all its readers.
func (t *task) unwanted() bool {
	return len(t.in) == 0 && t.run.stopping.Load() || t.unread()
}

func (t *task) unread() bool {
	for _, w := range t.out {
		if w.live.Load() > 0 {
			return false
		}
	}
	return len(t.out) > 0
}

// lostReaders is called from a reader's goroutine.
func (t *task) lostReaders() {
	if t.main != nil && t.unread() {
		t.main.cancel()
	}
	t.Wake()
}

// input returns how many steps every input can give, or that one never will.
func (t *task) input() (steps int, ended bool, err error) {
	steps = math.MaxInt32
	news, last := len(t.in) == 0, false // for a block that refused what it was offered
	for _, r := range t.in {
		ok, err := r.offer(max(r.consume, r.refused+1))
		exhausted := !ok && r.ended
		if err == nil && exhausted && t.shape.Pad && r.items > 0 && r.items < r.consume && r.padding == 0 {
			if err = r.pad(); err == nil {
				ok, err = r.offer(r.consume)
			}
		}
		if err != nil {
			return 0, false, err
		}
		if exhausted && r.items < r.consume {
			return 0, true, nil
		}
		news, last, steps = news || ok, last || exhausted, min(steps, r.items/r.consume)
	}
	if !news {
		return 0, last && steps > 0, nil
	}
	return steps, false, nil
}

// room returns how many of the steps every output can take.
func (t *task) room(steps int) (int, error) {
	if t.shape.Gate {
		return steps, nil
	}
	for _, w := range t.out {
		items, err := w.room(t.shape.Produce)
		if err != nil {
			return 0, err
		}
		steps = min(steps, items/t.shape.Produce)
	}
	t.blocked.Store(steps == 0)
	return steps, nil
}

// wait is all that a task can do without input or room: send what it has, and
// if it is a join, keep a writer from being held up by its other inputs.
func (t *task) wait() (moved bool, err error) {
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

// advance accounts for a call: labels, counters, positions and chunks.
func (t *task) advance() error {
	t.carryLabels()
	t.count()
	idle, seam := true, false
	for _, w := range t.out {
		idle, w.pos = idle && w.made == 0, w.pos+int64(w.made)
		if !t.shape.Gate {
			w.filled += w.made
		} else if r := t.in[0]; w.made > 0 {
			w.send(span{r.front.chunk, r.front.offset + int(r.pos-r.first), w.made})
		}
	}
	for _, r := range t.in {
		idle, seam = idle && r.used == 0, seam || r.front.chunk != nil && !r.inPlace()
		if err := r.advance(); err != nil {
			return err
		}
	}
	if idle && !t.shape.Gate && !t.flushing {
		return t.refuse()
	}
	if seam { // the rest of the input's chunk is next, and belongs in the same output
		return nil
	}
	return t.publish(false)
}

// refuse notes that the block could use nothing, so that it is next offered more.
func (t *task) refuse() error {
	for _, r := range t.in {
		if r.refused = r.items; r.items*r.size > instance.MostStepBytes {
			return fmt.Errorf("it has consumed nothing of %d waiting items", r.items)
		}
	}
	return nil
}

// publish sends the outputs' chunks; those that batch only if all is set.
func (t *task) publish(all bool) error {
	for _, w := range t.out {
		if all || !w.batch || w.filled == w.capacity {
			if err := w.publish(); err != nil {
				return err
			}
		}
	}
	return nil
}

// flush lets a block give what it still holds, once its input has ended.
func (t *task) flush() (moved bool, err error) {
	if t.plan.Kind == plan.Work && t.main.Flushes() {
		if steps, err := t.room(math.MaxInt32); steps == 0 || err != nil {
			return false, err
		}
		again, err := t.callFlush()
		if err == nil {
			err = t.advance()
		}
		if again || err != nil {
			return true, err
		}
	}
	t.dropTails()
	return true, io.EOF
}

// finish ends the task's streams, so that the tasks around it end in turn.
func (t *task) finish(cause error) {
	t.done = true
	t.blocked.Store(false)
	if !errors.Is(cause, io.EOF) {
		t.fail(cause)
	}
	for _, w := range t.out {
		t.fail(w.close())
	}
	for _, r := range t.in {
		r.detach()
	}
	t.crew.dismiss()
	if t.plan.Kind != plan.Kernel && t.main != nil { // a kernel's block closes once the device is done
		t.fail(t.main.Close())
	}
}

// fail ends the run with an error that names the task's block or edge.
func (t *task) fail(err error) {
	if err == nil {
		return
	}
	if t.main != nil {
		t.run.fail(blame(t.blocks, t.main, err))
		return
	}
	e := t.plan.Edge
	from, _ := e.Ends()
	t.run.fail(e.To.Blame(fmt.Errorf("%s of %s: %w", t.plan.Kind, from, err)))
}
