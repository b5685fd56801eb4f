package scheduler_test

import (
	"reflect"
	"sync/atomic"
	"testing"
	"time"

	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/flow/flowtest"
	"github.com/flowrun/flowrun/kernel"
	"github.com/flowrun/flowrun/scheduler"
)

type labelList = []flow.Label

// lagging is a stir that says it is a filter, and counts how often it is prepared.
type lagging struct {
	stir
	delay, shift float64
	baseband     bool
	prepared     *atomic.Int32
}

func newLagging(consume, produce int, delay float64) *lagging {
	return &lagging{stir: *newStir(1, consume, produce, 1), delay: delay, prepared: new(atomic.Int32)}
}

func (b *lagging) Setup(s *flow.Setup) error {
	b.prepared.Add(1)
	err := b.stir.Setup(s)
	s.Delay, s.Baseband = b.delay, b.baseband
	s.Out[0].Frequency += b.shift
	return err
}

func (b *lagging) OnDevice() kernel.Stage {
	b.prepared.Add(1)
	return b.stir.OnDevice()
}

func labelAt(at uint64, key string, value any) flow.Label {
	return flow.Label{Index: at, Key: key, Value: value}
}

func gapAt(at, lost uint64) flow.Label { return labelAt(at, flow.LabelGap, lost) }

func wantLabels(t *testing.T, got, want labelList) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("labels are %v, want %v", got, want)
	}
}

// Several fall in each step, and each keeps its own value.
func TestRetunesPassWithNoSetup(t *testing.T) {
	everywhere(t, func(t *testing.T, options scheduler.Options) {
		for _, baseband := range []bool{true, false} {
			in, filter, out := &source{Items: ramp(10000), Frequency: 5}, newLagging(100, 10, 20), &sink{}
			filter.shift, filter.baseband = 0.5, baseband
			var want labelList
			for i := uint64(30); i < 9000; i += 30 {
				in.Labels = append(in.Labels, labelAt(i, flow.LabelFrequency, float64(i)))
				want = append(want, labelAt((i+20)/10, flow.LabelFrequency, float64(i)+0.5))
			}
			run(t, line(in, filter, out), options)
			wantLabels(t, out.Labels, want)
			if n := filter.prepared.Load(); (n < 10) != baseband {
				t.Errorf("with Baseband %v it was set up or built %d times", baseband, n)
			}
		}
	})
}

func TestRoundedGapsDoNotDrift(t *testing.T) {
	in, out := &source{Items: ramp(100), Labels: labelList{gapAt(10, 14), gapAt(20, 14), gapAt(30, 0), gapAt(40, 12)}}, &sink{}
	run(t, line(in, newStir(1, 10, 1, 0), out), onHost)
	wantLabels(t, out.Labels, labelList{gapAt(1, 1), gapAt(2, 2), gapAt(3, 0), gapAt(4, 1)})
}

// transmitter is a sink that keeps time.
type transmitter struct{ sink }

func (b *transmitter) Setup(s *flow.Setup) error {
	s.Pace = 1e9
	return b.sink.Setup(s)
}

func TestBurstsFollowTheirSignalAndAlwaysEnd(t *testing.T) {
	bursts := func(at ...uint64) (labels labelList) {
		for i, index := range at {
			labels = append(labels, labelAt(index, []string{flow.LabelBurstStart, flow.LabelBurstEnd}[i%2], nil))
		}
		return labels
	}
	in, out, radio := bursts(10, 19, 90, 96, 97, 99), &sink{}, &transmitter{}
	run(t, line(&source{Items: ramp(100), Labels: in}, newLagging(1, 2, 5), out), onHost)
	wantLabels(t, out.Labels, bursts(30, 49, 190, 199))
	run(t, line(&source{Items: ramp(100), Labels: in}, newLagging(1, 2, 5), radio), onHost)
	wantLabels(t, radio.Labels, bursts(20, 39, 180, 193, 194, 199))
}

func TestAJoinHasOneClock(t *testing.T) {
	stamp := func(seconds int64) flow.Label { return labelAt(0, flow.LabelTime, time.Unix(seconds, 0)) }
	for _, c := range []struct{ first, second, want labelList }{
		{nil, labelList{stamp(2), gapAt(5, 7)}, labelList{stamp(2), gapAt(5, 7)}},
		{labelList{stamp(1), gapAt(5, 7)}, labelList{stamp(2), gapAt(5, 7), gapAt(9, 3)}, labelList{stamp(1), gapAt(5, 7), gapAt(9, 0)}},
	} {
		out := &sink{}
		g := line(&source{Items: ramp(20), Labels: c.first})
		g.Add("other", &source{Items: ramp(20), Labels: c.second})
		g.Add("join", newStir(2, 1, 1, 0))
		g.Add("out", out)
		g.Chain("a", "join.in0", "out")
		g.Chain("other", "join.in1")
		run(t, g, onHost)
		wantLabels(t, out.Labels, c.want)
	}
}

func TestAGapIsToldOnceAfterUnequalBranchesAndLoops(t *testing.T) {
	for _, from := range []string{"a", "join"} {
		out := &sink{}
		g := line(&source{Items: ramp(100), Labels: labelList{gapAt(5, 7)}})
		g.Add("join", newStir(2, 1, 1, 0))
		g.Add("delay", &window{Lead: 3, Stop: 1 << 30, Cost: 1})
		g.Add("out", out)
		g.Chain("a", "join.in0", "out")
		g.Chain(from, "delay", "join.in1")
		run(t, g, onHost)
		wantLabels(t, out.Labels, labelList{gapAt(5, 7)})
	}
}

// narrowing is a filter of complex items that keeps a tenth of the band.
type narrowing struct {
	In  flow.In[complex64]
	Out flow.Out[complex64]
}

func (*narrowing) Setup(s *flow.Setup) error {
	s.Consume, s.History = 10, 1
	return nil
}

func (*narrowing) Work(*flow.Env) error { return nil }

func TestAnAnnotationGoesWithItsBand(t *testing.T) {
	note := func(at uint64, lower, upper float64) flow.Label {
		return labelAt(at, flow.LabelAnnotation, map[string]any{"core:freq_lower_edge": lower, "freq_upper_edge": upper})
	}
	in := &flowtest.Source[complex64]{Items: make([]complex64, 100), Rate: 1000, Frequency: 5000}
	in.Labels = labelList{note(10, 4990, 5010), note(20, 5100, 5200), note(30, 4800, 4960), note(40, 1, 2)}
	out := &flowtest.Sink[complex64]{}
	run(t, line(in, &narrowing{}, out), onHost)
	wantLabels(t, out.Labels, labelList{note(1, 4990, 5010), note(3, 4800, 4960), note(4, 1, 2)})
}
