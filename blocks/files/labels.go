package files

import (
	"slices"

	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/internal/sampleio/recording"
)

// labeller hands out a recording's labels as their items pass.
type labeller struct {
	coming []flow.Label // in this pass through the file
	again  []flow.Label // in each later pass
	start  uint64       // of this pass, in the stream
	period uint64
	next   uint64
}

// newLabeller leaves times out of later passes, where they would be false, and
// starts each of those by undoing the changes of rate and frequency.
func newLabeller(layout *recording.Layout, repeat bool) labeller {
	l := labeller{coming: layout.Labels, period: uint64(layout.Items())}
	if !repeat || l.period == 0 {
		return l
	}
	for _, first := range []flow.Label{{Key: flow.LabelRate, Value: layout.Rate}, {Key: flow.LabelFrequency, Value: layout.Frequency}} {
		if slices.ContainsFunc(layout.Labels, func(x flow.Label) bool { return x.Key == first.Key }) {
			l.again = append(l.again, first)
		}
	}
	for _, x := range layout.Labels {
		if x.Key != flow.LabelTime {
			l.again = append(l.again, x)
		}
	}
	return l
}

// put labels the n items that out is about to produce.
func (l *labeller) put(out *flow.Output, n int) {
	for end := l.next + uint64(n); ; l.coming = l.coming[1:] {
		if len(l.coming) == 0 {
			l.coming, l.start = l.again, l.start+l.period
		}
		if len(l.coming) == 0 || l.start+l.coming[0].Index >= end {
			l.next = end
			return
		}
		x := l.coming[0]
		out.Label(int(l.start+x.Index-l.next), x.Key, x.Value)
	}
}
