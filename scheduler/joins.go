package scheduler

import (
	"math"
	"reflect"
	"slices"

	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/internal/plan"
)

// carryThroughJoin carries the labels of several inputs, so that the output
// has one rate, one centre and one clock, and says nothing twice.
func (t *task) carryThroughJoin() {
	t.chooseClock()
	for i, r := range t.in {
		if len(r.labels) == 0 || t.edge(i).Feedback { // they would go round for ever
			continue
		}
		for _, l := range r.usedLabels() {
			if isTiming(l.Key) && i+1 != t.clock {
				if t.breaks(l, i) {
					t.carry(flow.Label{Index: l.Index, Key: l.Key, Value: uint64(0)}, i)
				}
			} else if !t.repeats(l, i) {
				t.carry(l, i)
			}
		}
	}
}

func (t *task) edge(in int) *plan.Edge { return t.plan.Blocks[0].Inputs[in] }

// chooseClock takes the input that is the first to bring a time or a gap.
func (t *task) chooseClock() {
	if t.clock != 0 {
		return
	}
	earliest := int64(math.MaxInt64)
	for i, r := range t.in {
		for _, l := range r.usedLabels() {
			if offset := int64(l.Index) - r.pos; isTiming(l.Key) && offset < earliest && !t.edge(i).Feedback {
				earliest, t.clock = offset, i+1
			}
		}
	}
}

// beside returns the labels that another input has at the place of l.
func (t *task) beside(l flow.Label, in, other int) []flow.Label {
	r := t.in[other]
	offset := int((int64(l.Index) - t.in[in].pos) * int64(r.consume) / int64(t.in[in].consume))
	return r.labelsOn(offset + 1)[len(r.labelsOn(offset)):]
}

// breaks reports whether l is a gap that the clock's input knows nothing of.
// The output is broken there, but its own time goes on.
func (t *task) breaks(l flow.Label, in int) bool {
	isGap := func(l flow.Label) bool { return l.Key == flow.LabelGap }
	if !isGap(l) || slices.ContainsFunc(t.beside(l, in, t.clock-1), isGap) {
		return false
	}
	clocks := plan.Reach(t.edge(t.clock-1).From, (*plan.Block).Writers)
	for b := range plan.Reach(t.edge(in).From, (*plan.Block).Writers) {
		if len(b.In) == 0 && !clocks[b] {
			return true
		}
	}
	return false
}

// repeats reports whether an earlier input has said what l says, or overrules it.
func (t *task) repeats(l flow.Label, in int) bool {
	if l.Key == flow.LabelRate || l.Key == flow.LabelFrequency {
		return in > 0
	}
	if l.Key != flow.LabelAnnotation && !isBurst(l.Key) && !stands(l.Key) {
		return false
	}
	same := func(other flow.Label) bool { return other.Key == l.Key && reflect.DeepEqual(other.Value, l.Value) }
	for earlier := range in {
		if !t.edge(earlier).Feedback && slices.ContainsFunc(t.beside(l, in, earlier), same) {
			return true
		}
	}
	return false
}
