package scheduler

import (
	"errors"
	"io"
	"slices"
	"sync"

	"github.com/flowrun/flowrun/dma"
	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/internal/plan"
)

// A commit replaces every task, in a wave. The old sources end between two
// chunks, and the old tasks drain as at the end of a run. But where a block
// stays, its task neither pads nor flushes: it passes the block to its new
// task, with the history and the items that it could not use yet.

// baton passes a block from one plan's task to the next's.
type baton struct {
	mu     sync.Mutex
	passed bool
	next   *task

	ended   bool // the block is finished for good
	carried []carried
}

// carried is what an input still held, in host memory.
type carried struct {
	items   []byte // history, then new items
	history int
	kind    flow.Type
	labels  []flow.Label
	carrier carrier
}

func (b *baton) pass(ended bool, inputs []carried) {
	b.mu.Lock()
	b.passed, b.ended, b.carried = true, ended, inputs
	next := b.next
	b.mu.Unlock()
	if next != nil {
		next.Wake()
	}
}

// ready reports whether the baton has been passed, and if not, has t woken when it is.
func (b *baton) ready(t *task) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.next = t
	return b.passed
}

// successor returns the task that runs b in the next plan, if there is one yet.
func (t *task) successor(b *block) *task {
	if next := t.assembly.next.Load(); next != nil {
		return next.taskOf[b]
	}
	return nil
}

func (t *task) stays() bool { return t.main != nil && t.successor(t.main) != nil }

// errHandedOver ends a task whose block lives on.
var errHandedOver = errors.New("handed over")

// handOver takes in all that the inputs still bring, and then ends the task.
// Its outputs close first, since in a loop the inputs are waiting for that.
func (t *task) handOver() (moved bool, err error) {
	if t.phase != handing {
		t.phase = handing
		t.blocked.Store(false)
		if err := t.closeOutputs(true); err != nil {
			return true, err
		}
	}
	for _, r := range t.in {
		if more, err := r.absorb(); err != nil || more {
			return err != nil, err
		}
	}
	for i, r := range t.in {
		c, err := t.carryOver(r, t.blocks[0].Setup.In[i].Type)
		if err != nil {
			return true, err
		}
		t.carried = append(t.carried, c)
	}
	return true, errHandedOver
}

// absorb copies all that has arrived into the seam, and reports whether more will.
func (r *reader) absorb() (more bool, err error) {
	for err == nil {
		if more, err = r.pull(); !more || err != nil {
			break
		}
		err = r.keep(r.end())
	}
	return !r.ended, err
}

func (t *task) carryOver(r *reader, kind flow.Type) (c carried, err error) {
	c = carried{history: r.history, kind: kind, labels: r.labels, carrier: t.carrier}
	items, queue := r.kept.from(r.start()), r.kept.queue
	if items.Size == 0 || queue == nil {
		c.items = slices.Clone(items.Bytes)
		return c, nil
	}
	if t.unfolding() {
		// The history is that of the folded blocks' input. The block needs its own.
		c.kind = t.main.Setup.In[0].Type
		own, err := t.unfold(r, items, c.kind)
		if err != nil {
			return c, err
		}
		defer own.Release() //nolint:errcheck // the download below reports a failed device
		items = own.View
		skew := uint64(t.skew(0))
		for i := range c.labels {
			c.labels[i].Index -= skew
		}
		t.countFolded(r, items.Size/c.kind.Size()-r.history)
	}
	c.items = make([]byte, items.Size)
	return c, errors.Join(queue.Download(dma.View{Bytes: c.items}, items), queue.Finish())
}

// unfolding reports whether the blocks in main's loads are there no longer.
func (t *task) unfolding() bool {
	return t.blocks[0] != t.main && t.successor(t.main).blocks[0] == t.successor(t.main).main
}

// unfold runs the folded blocks, on their own, over a reader's seam.
func (t *task) unfold(r *reader, items dma.View, kind flow.Type) (own dma.Buffer, err error) {
	n, main := items.Size/r.size, slices.Index(t.blocks, t.main)
	launcher, err := build(t.device, t.instances()[:main], 0, t.place)
	if err != nil {
		return own, err
	}
	defer launcher.Release()
	if own, err = t.device.NewBuffer(n * kind.Size()); err != nil {
		return own, err
	}
	at, _ := t.main.position()
	first := at - uint64(r.history) // wraps round before the start, where the result is cleared
	err = launcher.Launch(&flow.Launch{Queue: t.queue, In: []dma.View{items}, Out: []dma.View{own.View}, Steps: n, First: first, FirstOut: first})
	if early := int64(r.history) - int64(at); early > 0 && err == nil {
		err = t.silence(t.queue, own.Slice(0, int(early)*kind.Size()), kind)
	}
	if err != nil {
		return own, errors.Join(err, own.Release())
	}
	return own, nil
}

// passBatons gives each block that stays to its next task, and ends the others.
func (t *task) passBatons(handed bool) {
	if t.queue != nil && t.main != nil && t.assembly.next.Load() != nil {
		t.fail(t.queue.Finish()) // the next task has another queue, and the same state
	}
	for i, b := range t.blocks {
		// What was merely fused with a block that ends has no reason to end too.
		lives := t.successor(b) != nil && (handed || b != t.main) && !b.mail.isClosed()
		if b.mail.disown(t); !lives {
			b.end()
			b.mail.close()
		}
		if !lives && t.plan.Kind != plan.Kernel { // a kernel's block closes once the device is done
			t.fail(b.Close())
		}
		var inputs []carried
		if b == t.main {
			inputs = t.carried
		}
		defer t.batons[i].pass(!lives, inputs)
	}
}

// takeOver starts the task once the previous plan's tasks have let go of its blocks.
func (t *task) takeOver() (moved bool, err error) {
	for _, b := range t.awaited {
		if b != nil && !b.ready(t) {
			return false, nil
		}
	}
	t.phase = running
	t.part.Pending(-1)
	awaited := t.awaited
	t.awaited = nil
	if slices.ContainsFunc(awaited, func(b *baton) bool { return b != nil && b.ended }) {
		return true, io.EOF
	}
	t.adopt()
	last := t.blocks[len(t.blocks)-1]
	for i, w := range t.out {
		w.pos = int64(last.written[i].Load())
		w.origin = w.pos
		for _, b := range t.blocks {
			for _, l := range b.unsent[i] {
				if b != last {
					l.Index = uint64(w.pos)
				}
				w.label(l)
			}
			b.unsent[i] = nil
		}
	}
	var inputs []carried
	if b := awaited[slices.Index(t.blocks, t.main)]; b != nil {
		inputs, t.lead = b.carried, 0
	}
	if err := t.resume(inputs); err != nil {
		return true, err
	}
	return true, t.catchUp()
}

func (t *task) resume(inputs []carried) error {
	for i, r := range t.in {
		c := carried{kind: t.plan.In[i].From.Type}
		r.pos = int64(t.blocks[0].read[i].Load())
		if inputs != nil && inputs[i].kind == c.kind {
			c = inputs[i]
		} else if inputs != nil { // items of another type are no use to the block now
			if left := len(inputs[i].items)/inputs[i].kind.Size() - inputs[i].history; left > 0 {
				t.countLeft(r, left)
			}
		}
		r.history, r.labels, t.carrier = c.history, c.labels, c.carrier
		r.origin = r.start() + int64(len(c.items)/r.size)
		r.first = r.start()
		if r.kept.reset(r.first); len(c.items) > 0 {
			if err := t.preload(r, c.items); err != nil {
				return err
			}
		}
	}
	return nil
}

// preload makes items the reader's first span.
func (t *task) preload(r *reader, items []byte) error {
	config := dma.PoolConfig{Memory: dma.Host, Shared: t.shared, Size: len(items), Depth: 1, Writer: t.worker}
	queue := r.kept.queue
	if queue != nil {
		config.Memory, config.Fill, config.Device, config.Queue = dma.OnDevice, dma.ByQueue, queue.Device(), queue
	}
	own, err := t.newPool(config)
	if err != nil {
		return err
	}
	r.front = span{chunk: own.Get(), count: len(items) / r.size}
	if queue == nil {
		copy(r.front.chunk.View().Bytes, items)
		return nil
	}
	// Finish, because nothing holds items after this call.
	return errors.Join(queue.Upload(r.front.chunk.View(), dma.View{Bytes: items}), r.front.chunk.Seal(), queue.Finish())
}

// catchUp brings the blocks into line with the new plan: its inputs, and the
// changes that came with it.
func (t *task) catchUp() error {
	if _, err := t.takeChanges(); err != nil {
		return err
	}
	if _, err := t.setDue(); err != nil {
		return err
	}
	first, in := t.blocks[0], t.plan.Blocks[0].Setup.In
	// What labels have said since the block was planned still holds, if the plans agree.
	if slices.Equal(in, first.planned) {
		in = first.Setup.In
	}
	for i, b := range t.blocks {
		b.planned = t.plan.Blocks[i].Setup.In
	}
	if err := t.reconfigure(in, false); err != nil {
		return err
	}
	t.announceStreams(t.plan.Blocks[len(t.blocks)-1].Setup.Out)
	return nil
}
