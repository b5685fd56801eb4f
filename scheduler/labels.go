package scheduler

import (
	"slices"

	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/internal/plan"
)

// carrier is what a block's labels need to be remembered between calls.
type carrier struct {
	skipped skipped
	clock   int     // the input, from 1, whose times and gaps a join follows
	owed    float64 // output items of gap that rounding has not yet passed on
	ahead   float64 // with Shape.Ratio: how far the next output lies past the next input, in inputs
}

// stands reports whether a label holds until the next one with its key.
func stands(key string) bool {
	return key == flow.LabelRate || key == flow.LabelFrequency || key == "sigmf_global" || key == "sigmf_capture"
}

func isTiming(key string) bool { return key == flow.LabelTime || key == flow.LabelGap }
func isBurst(key string) bool  { return key == flow.LabelBurstStart || key == flow.LabelBurstEnd }

// carries reports whether the runtime takes the task's labels to its outputs.
func (t *task) carries() bool { return !t.shape.OwnLabels && len(t.out) > 0 }

// irregular reports whether the block's rate depends on the data.
func (t *task) irregular() bool { return t.shape.Variable && !t.shape.Gate && t.shape.Ratio == 0 }

// carryLabels moves the labels of the items just used to the outputs, and
// adds those that the block made.
func (t *task) carryLabels() {
	switch {
	case !t.carries():
	case t.shape.Gate:
		t.carryThroughGate(t.in[0], t.out[0])
	case len(t.in) > 1:
		t.carryThroughJoin()
	case len(t.in) == 1 && len(t.in[0].labels) > 0:
		for _, l := range t.in[0].usedLabels() {
			t.carry(l, 0)
		}
	}
	if t.shape.Ratio > 0 {
		t.carryOpening(t.in[0])
		t.ahead += float64(t.out[0].made)/t.shape.Ratio - float64(t.in[0].used)
	}
	if t.main != nil {
		for i, w := range t.out {
			for _, l := range t.main.Out[i].State.Labels {
				w.label(l)
			}
		}
	}
}

// opens reports whether a label describes its stream from the first item on.
func opens(l flow.Label) bool { return l.Index == 0 && (stands(l.Key) || isTiming(l.Key)) }

// carryOpening carries such labels where the first output comes before the
// first input is used up.
func (t *task) carryOpening(r *reader) {
	if r.pos > 0 || r.used > 0 || t.out[0].made == 0 || !t.carries() {
		return
	}
	for _, l := range r.labels {
		if opens(l) {
			t.carry(l, 0)
		}
	}
	r.labels = slices.DeleteFunc(r.labels, opens)
}

// carry puts an input's label on the item of each output that stands for its own.
func (t *task) carry(l flow.Label, in int) {
	r := t.in[in]
	offset := int64(l.Index) - r.pos
	if t.main == nil { // a transfer
		l.Index = uint64(t.out[0].pos + offset)
		t.out[0].label(l)
		return
	}
	if l.Key == flow.LabelFrequency && t.baseband() {
		streams := []flow.Stream{restated(t.blocks[0].Setup.In[0], l)}
		for _, b := range t.blocks {
			b.recentre(streams)
			streams = b.Setup.Out
		}
	}
	owed := t.owed
	for o, w := range t.out {
		m := t.mappingOf(in, o)
		if isBurst(l.Key) && m.delay > 0 && t.feedsTransmitter() {
			m.delay = 0
		}
		from, first := offset, w.pos
		if t.irregular() && offset > 0 { // the block could not stop at the label
			from, first = 0, w.pos+offset*int64(w.made)/int64(r.used)
		}
		t.owed = owed
		if moved, ok := m.move(l, float64(from), first, &t.owed); ok {
			w.label(moved)
		}
	}
}

// mappingOf relates an input to an output for the call just made.
func (t *task) mappingOf(in, out int) mapping {
	s := t.shape
	m := mapping{
		from: t.blocks[0].Setup.In[in], to: t.outputs()[out],
		consume: float64(s.ConsumeOn(in)), produce: float64(s.ProduceOn(out)),
	}
	m.delay = s.Delay * m.consume / float64(s.Consume)
	switch {
	case s.Gate || !s.Variable:
	case s.Ratio > 0:
		m.consume, m.produce, m.delay = 1, s.Ratio, s.Delay-t.ahead
	case m.from.Rate > 0:
		m.consume, m.produce = 1, m.to.Rate/m.from.Rate
	default:
		m.produce = 0
	}
	m.selects = s.HistoryOn(in) > 0 || m.from.Spacing != 0
	return m
}

// feedsTransmitter reports whether the outputs lead to a sink that keeps time.
// That must end a burst with the last item that has come: a delayed label
// would wait for the next burst.
func (t *task) feedsTransmitter() bool {
	for b := range plan.Reach(t.plan.Main, (*plan.Block).Readers) {
		if len(b.Out) == 0 && b.Setup.Pace > 0 {
			return true
		}
	}
	return false
}

// untilLabel returns how many steps a call may take. In an irregular
// block, only a label at the start of a call has a known place in the output.
func (t *task) untilLabel() int {
	steps := mostSteps
	if !t.irregular() || !t.carries() {
		return steps
	}
	for _, r := range t.in {
		offered, early := r.labelsOn(r.items), r.labelsOn((t.tooFew+1)*r.consume)
		if len(offered) > len(early) {
			steps = min(steps, int(int64(offered[len(early)].Index)-r.pos)/r.consume)
		}
	}
	return steps
}

// dropTails counts the items of a last, partial step. Their labels go with
// them, but a burst that has begun still ends.
func (t *task) dropTails() {
	for i, r := range t.in {
		if !r.ended || r.front.chunk != nil {
			continue
		}
		left := max(0, r.items-r.padding)
		if left >= r.consume && r.refused == 0 {
			continue // it is merely the longer input
		}
		if left > 0 && t.main != nil {
			t.countLeft(r, left)
		}
		if end, open := burstEnd(r.labels); open && i == 0 && t.carries() {
			for _, w := range t.out {
				end.Index = uint64(w.pos)
				w.label(end)
			}
		}
	}
}

// burstEnd returns the label that ends a burst which began before these labels.
func burstEnd(labels []flow.Label) (end flow.Label, found bool) {
	i := slices.IndexFunc(labels, func(l flow.Label) bool { return isBurst(l.Key) })
	if i < 0 || labels[i].Key != flow.LabelBurstEnd {
		return end, false
	}
	return labels[i], true
}
