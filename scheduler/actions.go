package scheduler

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/internal/block/instance"
	"github.com/flowrun/flowrun/internal/plan"
)

func (t *task) chooseAction() {
	switch t.plan.Kind {
	case plan.Work, plan.Gate:
		t.act, t.shared = t.callWork, t.plan.Kind == plan.Work && t.plan.Isolated()
		if len(t.plan.Blocks) > 1 {
			t.act = t.callChain
		} else if t.shared {
			t.act = t.beginErrand
		}
	case plan.Kernel:
		t.act = t.launchCounting
	case plan.Upload:
		t.act = t.upload
	case plan.Download:
		t.act = t.download
	case plan.Map:
		t.act = t.mapForHost
	}
}

// callWork lends the block its windows and room, and reads back its reports.
func (t *task) callWork(int) error {
	if err := t.lendForWork(); err != nil {
		return err
	}
	return t.endWork(t.main.Work(&t.main.env))
}

func (t *task) source() bool { return len(t.in) == 0 && !t.messageDriven() }

func (t *task) lendForWork() error {
	if t.shape.Variable && !t.source() {
		for _, r := range t.in {
			r.used = min(r.items, t.limit*r.consume)
		}
		for _, w := range t.out {
			if w.made = w.capacity - w.filled; t.shape.Gate {
				w.made = t.in[0].used
			}
		}
	}
	return t.unmade(t.lend())
}

// unmade takes the error of a call that never reached the block. A source would
// otherwise be taken to have written its room before it failed.
func (t *task) unmade(err error) error {
	if err != nil {
		for _, w := range t.out {
			w.made = 0
		}
	}
	return err
}

func (t *task) endWork(err error) error {
	source, sink := t.source(), len(t.out) == 0
	interrupted := err != nil && t.context.Err() != nil
	if interrupted && errors.Is(err, context.Canceled) {
		err = io.EOF
	}
	// A fixed shape is what labels and joins are reckoned by, so it is binding.
	free := source || sink || t.shape.Variable || t.shape.Gate || err != nil
	silent := source && err != nil || !source && t.shape.Variable && !t.shape.Gate
	if lie := t.takeBack(free, silent); lie != nil {
		return lie
	}
	if interrupted && len(t.in) == 0 && errors.Is(err, io.EOF) {
		return nil // the next step sees why: it may only be a commit
	}
	return err
}

// callFlush shows the block what is left of its inputs, and gives it room.
func (t *task) callFlush() (again bool, err error) {
	for _, r := range t.in {
		if _, err := r.offer(r.consume); err != nil {
			return false, err
		}
		r.used = r.items
	}
	for _, w := range t.out {
		w.made = w.capacity - w.filled
	}
	if err := t.lend(); err != nil {
		return false, err
	}
	for i, r := range t.in {
		if r.ended {
			t.main.In[i].State.Labels = r.labels
		}
		t.main.In[i].State.Reported = true // it consumes only what it says
	}
	err = t.main.Flush(&t.main.env)
	if lie := t.takeBack(true, true); lie != nil {
		return false, lie
	}
	if errors.Is(err, io.EOF) {
		return false, nil
	}
	for _, w := range t.out {
		again = again || w.made > 0
	}
	return again, err
}

func (t *task) lend() error {
	t.lendMail()
	bytes := !t.shape.Gate && t.device == nil // a kernel has views instead
	for i, r := range t.in {
		p := t.main.In[i].State
		p.Len, p.Index, p.Labels, p.Count, p.Reported = r.used, uint64(r.pos), r.labelsOn(r.used), 0, false
		if bytes {
			p.Bytes = r.shownBytes(t.shape.HistoryOn(i), r.used)
		}
	}
	for i, w := range t.out {
		p := t.main.Out[i].State
		p.Len, p.Index, p.Labels, p.Count, p.Reported = w.made, uint64(w.pos), p.Labels[:0], 0, false
		if bytes {
			p.Bytes = w.bytes(w.made)
		}
	}
	if t.shared {
		return t.share()
	}
	return nil
}

// takeBack ends the loan: a slice of mapped memory must not outlive it. free
// allows counts other than the shape's, and silent makes an output's default 0.
func (t *task) takeBack(free, silent bool) (lie error) {
	for i, r := range t.in {
		p := &t.main.In[i]
		r.used, lie = reported(p, "consumed", r.used, r.used, free, lie)
		p.State.Bytes, p.State.Labels = nil, nil
	}
	for i, w := range t.out {
		p, most := &t.main.Out[i], w.made
		if t.shape.Gate {
			most = t.in[0].used
		}
		usual := most
		if silent {
			usual = 0
		}
		w.made, lie = reported(p, "produced", usual, most, free, lie)
		if t.shared {
			w.unshare()
		}
		p.State.Bytes = nil
	}
	if err := t.collectMail(); lie == nil {
		return err
	}
	return lie
}

func reported(p *instance.Port, verb string, usual, most int, free bool, earlier error) (int, error) {
	switch n := p.State.Count; {
	case !p.State.Reported:
		return usual, earlier
	case n < 0 || n > most:
		return 0, fmt.Errorf("it says it %s %d items on %q, but was given %d", verb, n, p.Name, most)
	case n != most && !free:
		return 0, &flow.Error{
			Message: fmt.Sprintf("it says it %s %d items on %q, where its shape makes that %d", verb, n, p.Name, most),
			Hint:    "a block whose rate varies sets Variable in Setup",
		}
	default:
		return n, earlier
	}
}

func (t *task) upload(items int) error {
	src := t.in[0].shown(0, items)
	t.in[0].edge.uploaded.Add(uint64(src.Size))
	return t.queue.Upload(t.out[0].view(items), src)
}

func (t *task) download(items int) error {
	src := t.in[0].shown(0, items)
	t.in[0].edge.downloaded.Add(uint64(src.Size))
	return t.queue.Download(t.out[0].view(items), src)
}

func (t *task) mapForHost(items int) error {
	return t.out[0].chunk.Map(t.in[0].front.chunk, t.in[0].shown(0, items))
}

// sendLead starts a gate's output with silence: one chunk, sent over and over.
func (t *task) sendLead() error {
	w := t.out[0]
	zeros := w.pool.Get()
	defer zeros.Release()
	if err := t.silence(w.pool.Queue, zeros.View(), t.outputs()[0].Type); err != nil {
		return err
	}
	if err := zeros.Seal(); err != nil {
		return err
	}
	for t.lead > 0 {
		n := min(t.lead, w.capacity)
		t.lead, w.pos = t.lead-n, w.pos+int64(n)
		t.main.written[0].Add(uint64(n))
		w.send(span{chunk: zeros, count: n})
	}
	return nil
}
