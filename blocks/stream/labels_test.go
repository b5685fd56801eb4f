package stream_test

import (
	"slices"
	"testing"
	"time"

	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/flow/flowtest"
)

func TestSkipKeepsOnlyWhatIsStillTrue(t *testing.T) {
	start := time.Date(2024, 1, 1, 0, 0, 0, 0, time.UTC)
	label := func(at uint64, key string, value any) flow.Label {
		return flow.Label{Index: at, Key: key, Value: value}
	}
	note := func(at uint64, count float64) flow.Label {
		return label(at, flow.LabelAnnotation, values{"core:sample_count": count, "rate": 1000.0})
	}
	stamp := func(at uint64, ms time.Duration) flow.Label {
		return label(at, flow.LabelTime, start.Add(ms*time.Millisecond))
	}
	gap := func(at, lost uint64) flow.Label { return label(at, flow.LabelGap, lost) }
	type labels = []flow.Label
	for name, c := range map[string]struct{ in, want labels }{
		"the time moves on":    {labels{stamp(0, 0)}, labels{stamp(0, 600)}},
		"and over gaps":        {labels{stamp(0, 0), gap(100, 50), gap(600, 5)}, labels{stamp(0, 655)}},
		"but not its own":      {labels{stamp(100, 0), gap(100, 50)}, labels{stamp(0, 500)}},
		"nor an unknown one":   {labels{stamp(0, 0), gap(100, 0)}, labels{}},
		"a later time wins":    {labels{stamp(0, 0), stamp(600, 9000)}, labels{stamp(0, 9000)}},
		"annotations are cut":  {labels{note(200, 400), note(550, 100), note(700, 5)}, labels{note(0, 50), note(100, 5)}},
		"others go with items": {slices.Concat(marks(0, 599), marks(600)), marks(0)},
		"each rate has its time": {
			labels{stamp(0, 0), label(100, flow.LabelRate, 500.0)}, labels{label(0, flow.LabelRate, 500.0), stamp(0, 1100)},
		},
		"the last centre holds": {
			labels{label(1, flow.LabelFrequency, 5.0), label(2, flow.LabelFrequency, 6.0)}, labels{label(0, flow.LabelFrequency, 6.0)},
		},
		"an open burst stays open": {
			labels{label(1, flow.LabelBurstStart, 1), label(2, flow.LabelBurstEnd, nil), label(3, flow.LabelBurstStart, 2)},
			labels{label(0, flow.LabelBurstStart, 2)},
		},
	} {
		t.Run(name, func(t *testing.T) {
			in := flowtest.Noise[float32](1000, 1)
			flowtest.Check(t, flowtest.Case[float32, float32]{
				New: block(t, "skip", values{"items": 600}), In: [][]float32{in}, Want: [][]float32{in[600:]}, Rate: 1000,
				Labels: c.in, WantLabels: c.want,
			})
		})
	}
}
