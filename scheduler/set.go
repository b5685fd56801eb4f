package scheduler

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/internal/block/instance"
	"github.com/flowrun/flowrun/internal/block/params"
	"github.com/flowrun/flowrun/internal/diag/suggest"
)

// ErrEnded is the error of a change to a run, or to a block, that has ended.
var ErrEnded = errors.New("the run has ended")

// mostChanges bounds those that wait for their item in one block.
const mostChanges = 1 << 16

// Set changes a live parameter, or an entry of one, as "args.gain". The value
// is given as in a topology or as a Go value, and may be a [flow.At].
//
// Set checks the change and builds any kernel, then returns. The change takes
// effect between two items, and leaves a [flow.LabelParam] there. One that
// lengthens the block's history first waits for that many items to pass, unless
// it has an index. A change that is refused changes nothing.
func (r *Running) Set(name, param string, value any) error {
	b, err := r.blockNamed(name)
	if err != nil {
		return err
	}
	_, timed := value.(flow.At)
	if timed {
		b.timed.Store(true)
	}
	if main := b.foldedInto(); main != nil || timed && b.inWideStores() {
		if err := r.holdingDevices(func() error { _, err := b.try(param, value); return err }); err != nil {
			return err
		}
		if err := r.replan(func(e *edit) { e.unfold = main }); err != nil {
			return err
		}
	}
	return r.set(b, param, value)
}

// Get returns the value that a parameter has, or will have once the changes
// made so far take effect.
func (r *Running) Get(name, param string) (any, error) {
	b, err := r.blockNamed(name)
	if err != nil {
		return nil, err
	}
	model := b.model.Load()
	info, fault := params.Find(model.Block, param)
	if fault != nil {
		return nil, model.Blame(fault)
	}
	return params.Get(model.Block, info.Name), nil
}

func (r *Running) blockNamed(name string) (*block, error) {
	blocks := r.current.Load().blocks
	if b := blocks[name]; b != nil {
		return b, nil
	}
	hint := suggest.Name(name, "blocks", slices.Sorted(maps.Keys(blocks)))
	return nil, &flow.Error{Message: fmt.Sprintf("unknown block %q", name), Hint: hint}
}

// foldedInto returns the block whose loads do this one's work, if any.
func (b *block) foldedInto() *block {
	if t := b.task.Load(); slices.Index(t.blocks, b) < t.mainAt {
		return t.main
	}
	return nil
}

// inWideStores reports whether the block runs in the stores of another whose
// steps give several items, so that it could change only between those.
func (b *block) inWideStores() bool {
	t := b.task.Load()
	return slices.Index(t.blocks, b) > t.mainAt && t.main.model.Load().Setup.Produce > 1
}

// set takes its locks in a commit's order: the devices, then the block.
func (r *Running) set(b *block, param string, value any) error {
	return r.holdingDevices(func() error { return b.set(param, value) })
}

func (b *block) set(param string, value any) error {
	b.editing.Lock()
	defer b.editing.Unlock()
	model, err := b.try(param, value)
	if err != nil {
		return err
	}
	c := change{param: param, value: value, shape: &model.Setup.Shape, generation: b.task.Load().execution.generation}
	if at, ok := value.(flow.At); ok {
		c.value, c.at, c.timed = at.Value, at.Index, true
	}
	// What the trial read from files goes along, since they may have changed by then.
	read := params.Diff(b.model.Load().Block, model.Block)
	read = slices.DeleteFunc(read, func(d params.Difference) bool { return !d.Hidden })
	c.apply = func(block flow.Block) error {
		if fault := params.Set(block, param, c.value); fault != nil {
			return fault
		}
		for _, d := range read {
			if err := d.Apply(block); err != nil {
				return err
			}
		}
		return nil
	}
	if err := b.queue(c); err != nil {
		return err
	}
	b.model.Store(model)
	return nil
}

// try makes a change on a copy of the block, and returns the copy. The devices must be held.
func (b *block) try(param string, value any) (*instance.Instance, error) {
	if at, ok := value.(flow.At); ok {
		value = at.Value
	}
	trial := b.model.Load().Trial()
	if b.mail.isClosed() {
		return nil, trial.Blame(ErrEnded)
	}
	info, fault := params.Find(trial.Block, param)
	if fault == nil && !info.Live {
		message := info.Name + " cannot change while the block runs"
		fault = &params.Error{Param: param, Message: message, Hint: "replace the block instead"}
	}
	if fault == nil {
		fault = params.Set(trial.Block, param, value)
	}
	if fault != nil {
		return nil, trial.Blame(fault)
	}
	if err := trial.Reinit(); err != nil {
		return nil, err
	}
	if err := trial.Reconfigure(b.inputs()); err != nil {
		return nil, err
	}
	if k := b.task.Load().kernel; k != nil {
		return trial, k.try(map[*block]*instance.Instance{b: trial})
	}
	return trial, nil
}

// queue hands a change to whichever task runs the block. Of changes to one
// parameter that name no item, only the last matters.
func (b *block) queue(c change) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if !c.timed {
		b.incoming = slices.DeleteFunc(b.incoming, func(old change) bool { return !old.timed && old.param == c.param })
	}
	if len(b.incoming)+int(b.backlog.Load()) >= mostChanges {
		return b.model.Load().Blame(fmt.Errorf("%d changes are already waiting for their items", mostChanges))
	}
	b.incoming = append(b.incoming, c)
	b.attention.Store(true)
	return nil
}
