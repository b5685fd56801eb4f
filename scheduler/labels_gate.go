package scheduler

import (
	"slices"
	"time"

	"github.com/flowrun/flowrun/flow"
)

// skipped is what the labels on the items that a gate has dropped still say of
// the next item that passes. All others go with their items.
type skipped struct {
	dropping bool
	labels   []flow.Label // the latest that stand, and bursts and annotations that have not ended

	stamp time.Time // of the item stamped, or zero
	// stamped is that item's index, and since the seconds from it to the call's first item.
	stamped uint64
	since   float64

	gaps, unknown bool // there has been a gap; one of no known length
	lost          uint64
}

// carryThroughGate carries the labels of the items that passed, and notes the others.
func (c *labelCarrier) carryThroughGate(r *reader, w *writer) {
	s := &c.skipped
	if len(r.labels) == 0 && !s.dropping && w.made == r.used {
		return
	}
	labels, rate := r.usedLabels(), c.main.Setup.In[0].Rate
	passed := 0
	if w.made > 0 {
		passed = len(r.labelsOn(w.made))
	}
	for _, l := range s.release(labels[:passed], r.pos, w, rate) {
		c.carry(l, 0)
	}
	if w.made == r.used {
		return
	}
	for _, l := range labels[passed:] {
		s.note(l, r.pos, rate)
	}
	s.dropping, s.since = true, s.since+float64(r.used)/rate
	s.labels = slices.DeleteFunc(s.labels, func(l flow.Label) bool {
		fields, _ := l.Value.(map[string]any)
		_, items, _ := itemsOf(fields, rate)
		return l.Key == flow.LabelAnnotation && float64(int64(l.Index)-r.pos)+items <= float64(r.used)
	})
}

// note takes in a label of a call that starts at the item first.
func (s *skipped) note(l flow.Label, first int64, rate float64) {
	forget := func(key string) {
		s.labels = slices.DeleteFunc(s.labels, func(held flow.Label) bool { return held.Key == key })
	}
	switch {
	case l.Key == flow.LabelTime:
		s.stamp, _ = l.Value.(time.Time)
		s.stamped, s.since = l.Index, float64(first-int64(l.Index))/rate
		if rate == 0 && int64(l.Index) == first {
			s.since = 0
		}
	case l.Key == flow.LabelGap:
		lost, _ := l.Value.(uint64)
		s.gaps, s.unknown, s.lost = true, s.unknown || lost == 0, s.lost+lost
		if l.Index > s.stamped && lost == 0 {
			s.stamp = time.Time{}
		} else if l.Index > s.stamped {
			s.since += float64(lost) / rate
		}
	case l.Key == flow.LabelBurstEnd:
		forget(flow.LabelBurstStart)
	case l.Key == flow.LabelBurstStart || stands(l.Key):
		forget(l.Key)
		s.labels = append(s.labels, l)
	case l.Key == flow.LabelAnnotation:
		s.labels = append(s.labels, l)
	}
}

// release returns the labels for the items that w has just been given, which
// start at the input's item first and have the labels own.
func (s *skipped) release(own []flow.Label, first int64, w *writer, rate float64) []flow.Label {
	if !s.dropping || w.made == 0 {
		return own
	}
	var rest []flow.Label
	for _, l := range own {
		if int64(l.Index) == first && (isTiming(l.Key) || stands(l.Key)) {
			s.note(l, first, rate)
		} else {
			rest = append(rest, l)
		}
	}
	labels := s.labels
	if s.unknown {
		s.lost = 0
	}
	if s.gaps && w.pos > 0 { // before the first item there is nothing to be parted from
		labels = append(labels, flow.Label{Index: uint64(first), Key: flow.LabelGap, Value: s.lost})
	}
	if !s.stamp.IsZero() && (rate > 0 || s.since == 0) {
		now := addSeconds(s.stamp, s.since)
		labels = append(labels, flow.Label{Index: uint64(first), Key: flow.LabelTime, Value: now})
	}
	*s = skipped{}
	return append(labels, rest...)
}
