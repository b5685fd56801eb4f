package live_test

import (
	"io"
	"log/slog"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/flowrun/flowrun/blocks/internal/live"
	"github.com/flowrun/flowrun/blocks/internal/live/livetest"
	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/internal/block/port"
	"github.com/flowrun/flowrun/internal/testing/leaks"
)

// counter is a radio that gives a ramp as far as it is allowed to.
type counter struct {
	next, allowed, tunedAt atomic.Int64
	end                    int64
	lastRoom               atomic.Pointer[byte]
}

func (c *counter) Read(room []byte, _ time.Duration) (b live.Batch, err error) {
	at := c.next.Load()
	if at == c.end {
		return b, io.EOF
	}
	items := flow.Cast[uint32](room)
	if b.Items = min(len(items), 97, int(c.allowed.Load()-at)); b.Items == 0 {
		time.Sleep(200 * time.Microsecond)
		return b, nil
	}
	for i := range b.Items {
		items[i] = uint32(at) + uint32(i)
	}
	c.lastRoom.Store(&room[0])
	c.next.Add(int64(b.Items))
	return b, nil
}

func (c *counter) Tune(_, now live.Tuning) (rate, frequency float64, err error) {
	c.tunedAt.Store(c.next.Load())
	return now.Rate, now.Frequency, nil
}

type source struct {
	Out       flow.Out[uint32]
	Frequency float64 `param:"frequency,live"`
	radio     *counter
	buffer    int
	receiver  *live.Receiver
}

func (s *source) tuning() live.Tuning { return live.Tuning{Rate: 1e6, Frequency: s.Frequency} }

func (s *source) Setup(setup *flow.Setup) error {
	setup.Out[0].Rate, setup.Out[0].Frequency, setup.Pace = 1e6, s.Frequency, 1e6
	return nil
}

func (s *source) Open(env *flow.Env) (err error) {
	if s.receiver, err = live.Start(env, s.radio, live.Config{Type: flow.U32, Tuning: s.tuning(), Buffer: s.buffer}); err == nil {
		s.receiver.Drain(env)
	}
	return err
}

func (s *source) Work(env *flow.Env) error { return s.receiver.Work(env, &s.Out.Output, s.tuning()) }

func (s *source) Flush(*flow.Env) error { return s.receiver.Flush(&s.Out.Output) }

func (s *source) Close() error {
	s.receiver.Close()
	return nil
}

func allow(r *livetest.Run, c *counter, items int64) {
	c.allowed.Store(items)
	r.Until("the draining of the radio", func() bool { return c.next.Load() == items })
}

func TestStalledGraphLosesNothingWithinTheRing(t *testing.T) {
	leaks.Check(t)
	radio := &counter{end: 50_000}
	r := livetest.Held(t, &source{radio: radio, Frequency: 100, buffer: 50_000}, nil, 64)
	allow(r, radio, radio.end)
	r.Release()
	r.Finish()
	if kept, _ := r.Kept(); r.CheckGaps(50_000) != 0 || len(kept) != 4*50_000 || strings.Contains(r.Log(), "WARN") {
		t.Errorf("kept %d bytes, and logged %s", len(kept), r.Log())
	}
}

func TestDropsAreCountedLabelledAndReported(t *testing.T) {
	leaks.Check(t)
	radio := &counter{end: 100_200}
	r := livetest.Held(t, &source{radio: radio, buffer: 1000}, nil, 64)
	allow(r, radio, 100_000)
	r.Release()
	r.Until("catching up", func() bool { kept, _ := r.Kept(); return len(kept)/4+int(r.Counter("in", "items_lost")) == 100_000 })
	allow(r, radio, radio.end)
	r.Finish()
	if r.CheckGaps(100_200) == 0 {
		t.Error("there is no gap")
	}
	if log := r.Log(); strings.Count(log, "too slow") != 1 || !strings.Contains(log, "lost in all") {
		t.Errorf("the log is %s", log)
	}
}

func TestAccountBalancesWhenTheRadioOutrunsTheGraph(t *testing.T) {
	radio := &counter{end: 2_000_000}
	radio.allowed.Store(radio.end)
	r := livetest.Held(t, &source{radio: radio, buffer: 501}, nil, 16)
	r.Until("a drop", func() bool { return r.Counter("in", "gaps") > 0 })
	r.Release()
	r.Finish()
	r.CheckGaps(2_000_000)
}

func TestRetuneIsLabelledBehindTheBacklog(t *testing.T) {
	radio := &counter{end: 20_100}
	r := livetest.Held(t, &source{radio: radio, Frequency: 100, buffer: 30_000}, nil, 64)
	allow(r, radio, 20_000)
	if err := r.Set("in", "frequency", 200); err != nil {
		t.Fatal(err)
	}
	r.Release()
	r.Until("the retuning", func() bool { return radio.tunedAt.Load() == 20_000 })
	allow(r, radio, radio.end)
	r.Finish()
	_, labels := r.Kept(flow.LabelFrequency)
	last := len(labels) - 1
	if last < 1 || labels[last] != (flow.Label{Index: 20_000, Key: flow.LabelFrequency, Value: 200.0}) || labels[last-1].Value != 100.0 || labels[last-1].Index != labels[0].Index {
		t.Errorf("the labels are %v", labels)
	}
}

func TestBacklogAtAStopIsDelivered(t *testing.T) {
	radio := &counter{end: -1}
	r := livetest.Held(t, &source{radio: radio, buffer: 20_000}, nil, 64)
	allow(r, radio, 20_000)
	r.Stop()
	r.Finish()
	if kept, _ := r.Kept(); !slices.Equal(flow.Cast[uint32](kept), livetest.Ramp(20_000)) {
		t.Errorf("kept %d bytes, counted %v and logged %s", len(kept), r.Stats().Blocks["in"].Counters, r.Log())
	}
}

func TestWorkReadsStraightIntoThePortWithinTheLatency(t *testing.T) {
	radio := &counter{end: -1}
	env := &flow.Env{Context: t.Context(), Log: slog.Default(), Latency: time.Millisecond, Count: func(string, uint64) {}}
	tuning := live.Tuning{Rate: 1e6}
	receiver, err := live.Start(env, radio, live.Config{Type: flow.U32, Tuning: tuning})
	if err != nil {
		t.Fatal(err)
	}
	defer receiver.Close()
	var out flow.Output
	lent := port.Of[flow.Label](&out)
	lent.Bytes = make([]byte, 4000)
	work := func() {
		lent.Count = 0
		radio.allowed.Add(10)
		if err := receiver.Work(env, &out, tuning); err != nil {
			t.Fatal(err)
		}
	}
	work()
	if radio.lastRoom.Load() != &lent.Bytes[0] || !slices.Equal(flow.Cast[uint32](lent.Bytes)[:lent.Count], livetest.Ramp(10)) {
		t.Errorf("%d items came, or not straight into the port", lent.Count)
	}
	if n := testing.AllocsPerRun(20, work); n != 0 {
		t.Errorf("a call allocates %g times", n)
	}
}

func TestGainSpellings(t *testing.T) {
	for text, want := range map[string]live.Tuning{
		"": {Rate: 1}, " Auto": {Rate: 1}, "0": {Rate: 1, Manual: true}, "-1.5 dB": {Rate: 1, Gain: -1.5, Manual: true}, "30DB": {Rate: 1, Gain: 30, Manual: true},
	} {
		if got, err := live.NewTuning(1, 0, text); got != want || err != nil {
			t.Errorf("%q gives %v, %v", text, got, err)
		}
	}
	if _, err := live.NewTuning(1, 0, "loud"); err == nil {
		t.Error("loud is taken as a gain")
	}
}
