package scheduler

import (
	"math"
	"slices"

	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/internal/block/instance"
	"github.com/flowrun/flowrun/internal/plan"
)

// change is a new value for a parameter, on its way to an item.
type change struct {
	param  string
	value  any
	apply  func(flow.Block) error
	hidden bool

	at         uint64
	timed      bool        // the user chose at
	shape      *flow.Shape // that the block will have
	generation int         // of the first plan that may apply it
}

// noticeChanges reports whether anything has come up that the next call must
// take into account: a new value, or a label on the items that are ready.
func (t *task) noticeChanges(items bool) (bool, error) {
	if took, err := t.takeChanges(); took || err != nil || !items || t.main == nil {
		return took, err
	}
	changed, err := t.followStream()
	if t.cramped {
		t.limit = mostSteps
	}
	return changed, err
}

// takeChanges moves new changes into each block's schedule.
func (t *task) takeChanges() (took bool, err error) {
	for _, b := range t.blocks {
		if !b.attention.Load() {
			continue
		}
		b.mu.Lock()
		n := slices.IndexFunc(b.incoming, func(c change) bool { return c.generation > t.assembly.generation })
		if n < 0 {
			n = len(b.incoming)
		}
		fresh := slices.Clone(b.incoming[:n])
		b.incoming = slices.Delete(b.incoming, 0, n)
		b.attention.Store(len(b.incoming) > 0)
		b.mu.Unlock()
		for _, c := range fresh {
			if err := t.schedule(b, c); err != nil {
				return true, err
			}
			took = true
		}
	}
	return took, nil
}

func (t *task) schedule(b *block, c change) error {
	if b == t.main {
		for i, r := range t.in {
			if err := r.lengthen(c.shape.HistoryOn(i)); err != nil {
				return err
			}
		}
	}
	if !c.timed {
		c.at, _ = b.position()
		for i, r := range t.in { // the history must be real, not the zeros that lengthened it
			if b == t.main && r.trueFrom > 0 {
				filled, consume := uint64(r.trueFrom)+uint64(c.shape.HistoryOn(i)), uint64(r.consume)
				c.at = max(c.at, (filled*uint64(t.shape.Consume)+consume-1)/consume) // as an index of the first input
			}
		}
		for _, earlier := range b.scheduled {
			if !earlier.timed {
				c.at = max(c.at, earlier.at)
			}
		}
	}
	i := len(b.scheduled)
	for i > 0 && b.scheduled[i-1].at > c.at {
		i--
	}
	b.scheduled = slices.Insert(b.scheduled, i, c)
	b.backlog.Add(1)
	return nil
}

// stepsBefore returns how many of the task's steps start before an index of b.
func (t *task) stepsBefore(b *block, index uint64) int {
	at, _ := b.position()
	items := t.shape.Consume
	if len(t.in) == 0 || slices.Index(t.blocks, b) > slices.Index(t.blocks, t.main) {
		items = t.shape.Produce
	}
	if index <= at {
		return 0
	}
	return int(min((index-at-1)/uint64(items)+1, mostSteps))
}

// applyChanges makes the changes that are due, and sets t.limit to the steps
// before the next.
func (t *task) applyChanges() error {
	changed, err := t.setDue()
	if changed && err == nil {
		err = t.reconfigure(t.blocks[0].Setup.In, true)
	}
	t.limit = mostSteps
	for _, b := range t.blocks {
		if len(b.scheduled) > 0 {
			t.limit = min(t.limit, max(1, t.stepsBefore(b, b.scheduled[0].at)))
		}
	}
	return err
}

func (t *task) setDue() (changed bool, err error) {
	for _, b := range t.blocks {
		for len(b.scheduled) > 0 && t.stepsBefore(b, b.scheduled[0].at) == 0 {
			c := b.scheduled[0]
			b.scheduled, b.stale, changed = b.scheduled[1:], true, true
			b.backlog.Add(-1)
			if err := c.apply(b.Block); err != nil {
				return true, b.Blame(err)
			}
			if !c.hidden {
				t.announce(flow.LabelParam, map[string]any{"block": b.Name, "param": c.param, "value": c.value})
			}
		}
	}
	return changed, nil
}

func (t *task) announce(key string, value any) {
	for _, w := range t.out {
		w.label(flow.Label{Index: uint64(w.pos), Key: key, Value: value})
	}
}

// followStream sets the blocks up again when a label in the next step says
// that their input's rate or frequency has changed, and otherwise sets t.limit
// to end the call before the next such label.
func (t *task) followStream() (changed bool, err error) {
	in := t.blocks[0].Setup.In
	var now []flow.Stream
	for i, r := range t.in {
		stream := in[i]
		for _, l := range r.labelsOn(min(r.items, t.untilLabel()*r.consume)) {
			if l.Key == flow.LabelFrequency && t.baseband() {
				continue // see carry
			}
			step := max(0, int64(l.Index)-r.pos) / int64(r.consume)
			if after := restated(stream, l); step == 0 {
				stream = after
			} else if after != stream {
				t.limit = min(t.limit, int(step))
				break
			}
		}
		if stream != in[i] {
			if now == nil {
				now = slices.Clone(in)
			}
			now[i] = stream
		}
	}
	if now == nil {
		return false, nil
	}
	// The labels themselves are carried on with the new values, unless the block sees to that.
	return true, t.reconfigure(now, t.shape.OwnLabels)
}

func restated(s flow.Stream, l flow.Label) flow.Stream {
	if value, ok := l.Value.(float64); ok && l.Key == flow.LabelRate && value > 0 {
		s.Rate = value
	} else if ok && l.Key == flow.LabelFrequency && !math.IsNaN(value) {
		s.Frequency = value
	}
	return s
}

// reconfigure runs Setup again wherever a parameter or an input has changed,
// and fits the task to the result.
func (t *task) reconfigure(in []flow.Stream, announce bool) error {
	before := t.outputs()
	for _, b := range t.blocks {
		if b.stale {
			if err := b.Reinit(); err != nil {
				return err
			}
		}
		if !b.stale {
			b.recentre(in)
		}
		if b.stale || !slices.Equal(in, b.Setup.In) {
			b.Setup.Index, _ = b.position()
			if err := b.Reconfigure(in); err != nil {
				return err
			}
			b.noteInputs()
			// The other input's change may be on its way, so this does not end the run.
			if i, j := instance.RatesDiffer(&b.Setup); i != j {
				b.log.Warn("its inputs now have different rates", b.In[i].Name, in[i].Rate, b.In[j].Name, in[j].Rate)
			}
		}
		in, b.stale = b.Setup.Out, false
	}
	if announce {
		t.announceStreams(before)
	}
	return t.refit()
}

// baseband reports whether a retune needs nothing of the task but to be passed on.
func (t *task) baseband() bool {
	return len(t.in) == 1 && t.carries() && !t.shape.Gate &&
		!slices.ContainsFunc(t.blocks, func(b *block) bool { return !b.Setup.Baseband })
}

// recentre gives a Baseband block the centre frequency of its input, with no Setup.
func (b *block) recentre(in []flow.Stream) {
	s := &b.Setup
	if !s.Baseband || len(in) != 1 || in[0].Frequency == s.In[0].Frequency {
		return
	}
	s.In, s.Out = slices.Clone(s.In), slices.Clone(s.Out) // others hold the old ones
	for i, out := range s.Out {
		s.Out[i].Frequency = in[0].Frequency + (out.Frequency - s.In[0].Frequency)
	}
	s.In[0].Frequency = in[0].Frequency
	b.noteInputs()
}

func (t *task) outputs() []flow.Stream { return t.blocks[len(t.blocks)-1].Setup.Out }

// announceStreams labels the outputs that are not as their readers believe.
func (t *task) announceStreams(believed []flow.Stream) {
	for i, now := range t.outputs() {
		w := t.out[i]
		if now.Rate != believed[i].Rate && now.Rate > 0 {
			w.label(flow.Label{Index: uint64(w.pos), Key: flow.LabelRate, Value: now.Rate})
		}
		if now.Frequency != believed[i].Frequency {
			w.label(flow.Label{Index: uint64(w.pos), Key: flow.LabelFrequency, Value: now.Frequency})
		}
	}
}

func (t *task) refit() error {
	t.shape = t.main.Setup.Shape
	for i, r := range t.in {
		r.consume, r.refused = t.shape.ConsumeOn(i), 0
		if err := r.lengthen(t.shape.HistoryOn(i)); err != nil {
			return err
		}
	}
	for i, w := range t.out {
		w.produce = t.shape.ProduceOn(i)
		if !t.shape.Gate && w.capacity < w.produce {
			if err := w.enlarge(w.produce); err != nil {
				return err
			}
		}
	}
	if t.plan.Kind != plan.Kernel {
		return nil
	}
	return t.build()
}
