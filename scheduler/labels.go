package scheduler

import (
	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/internal/plan"
)

// carryLabels moves the labels of the items just used to the outputs, and
// adds those that the block made.
func (t *task) carryLabels() {
	for i, r := range t.in {
		if len(r.labels) == 0 || r.used == 0 || t.shape.OwnLabels {
			continue
		}
		for _, l := range r.labelsOn(r.used) {
			offset := max(0, int64(l.Index)-r.pos)
			for o, w := range t.out {
				t.carry(l, i, o, w.pos+t.outputOffset(offset, r, w))
			}
		}
	}
	if kind := t.plan.Kind; kind == plan.Work || kind == plan.Gate {
		for i, w := range t.out {
			for _, l := range t.main.Out[i].State.Labels {
				w.label(l)
			}
		}
	}
}

// outputOffset says which of a call's outputs stands for one of its inputs.
// An offset of w.made is the next item to come.
func (t *task) outputOffset(offset int64, r *reader, w *writer) int64 {
	switch {
	case t.shape.Gate:
		return min(offset, int64(w.made))
	case t.shape.Variable:
		return offset * int64(w.made) / int64(r.used)
	}
	return offset * int64(t.shape.Produce) / int64(t.shape.Consume)
}

// carry puts an input's label on an output's item. A new rate or frequency
// has been through Setup by now, which knows what it means for the output.
func (t *task) carry(l flow.Label, in, out int, index int64) {
	if _, number := l.Value.(float64); number && t.main != nil {
		switch stream := t.outputs()[out]; {
		case l.Key == flow.LabelRate && (in > 0 || stream.Rate == 0), l.Key == flow.LabelFrequency && in > 0:
			return
		case l.Key == flow.LabelRate:
			l.Value = stream.Rate
		case l.Key == flow.LabelFrequency:
			l.Value = stream.Frequency
		}
	}
	l.Index = uint64(index)
	t.out[out].label(l)
}

// dropTails counts the items of a last, partial step, and saves their labels.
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
		for _, l := range r.labels {
			for o, w := range t.out {
				if !t.shape.OwnLabels {
					t.carry(l, i, o, w.pos)
				}
			}
		}
	}
}
