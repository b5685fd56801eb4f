package app_test

import (
	"errors"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/flowrun/flowrun/blocks/app"
	"github.com/flowrun/flowrun/blocks/filter"
	"github.com/flowrun/flowrun/blocks/stream"
	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/internal/testing/leaks"
	"github.com/flowrun/flowrun/scheduler"
)

// state is what labels say of one item.
type state struct {
	rate, frequency float64
	time            time.Time
	inBurst         bool
}

// step takes the state on to the next item.
func (s *state) step(items uint64) {
	s.time = s.time.Add(time.Duration(float64(items) / s.rate * float64(time.Second)))
}

// story is a counting stream, with its labels and the truth about each item. Its rates
// make an item a whole number of nanoseconds.
type story struct {
	items  []uint32
	labels [][]flow.Label // by push, indexed from its first item
	truth  []state
}

const pushItems = 100

func newStory(pushes int) *story {
	s, random := &story{items: counting(pushes * pushItems)}, rand.New(rand.NewPCG(3, 4))
	now := state{rate: 1000, time: time.Unix(1e9, 0)}
	for i := range s.items {
		if i%pushItems == 0 {
			s.labels = append(s.labels, nil)
		}
		label := func(key string, value any) {
			push := &s.labels[i/pushItems]
			*push = append(*push, flow.Label{Index: uint64(i % pushItems), Key: key, Value: value})
		}
		ends := false
		switch event := random.IntN(1500); {
		case i == 0 || event == 0:
			now.time = now.time.Add(time.Hour)
			label(flow.LabelTime, now.time)
		case event == 1:
			now.rate = []float64{1000, 2000, 8000}[random.IntN(3)]
			label(flow.LabelRate, now.rate)
		case event == 2:
			now.frequency = float64(i)
			label(flow.LabelFrequency, now.frequency)
		case event < 6 && !now.inBurst:
			now.inBurst = true
			label(flow.LabelBurstStart, nil)
		case event < 6:
			ends = true
			label(flow.LabelBurstEnd, nil)
		}
		s.truth = append(s.truth, now)
		now.inBurst = now.inBurst && !ends
		now.step(1)
	}
	return s
}

func (s *story) push(i int) ([]uint32, []flow.Label) {
	return s.items[i*pushItems:][:pushItems], s.labels[i]
}

// follower checks that the labels that come tell the truth about each item that does.
type follower struct {
	*story
	now              state
	next             uint32 // the item that is due
	items, gaps      uint64
	indexIsTheItem   bool
	lastLabelledLoss uint64
}

func (f *follower) take(t *testing.T, c app.Chunk[uint32]) {
	t.Helper()
	for i, item := range c.Items {
		index, ends, lost := c.Index+uint64(i), false, uint64(0)
		for ; len(c.Labels) > 0 && c.Labels[0].Index == index; c.Labels = c.Labels[1:] {
			switch l := c.Labels[0]; l.Key {
			case flow.LabelGap:
				lost, f.gaps = l.Value.(uint64), f.gaps+1
			case flow.LabelTime:
				f.now.time = l.Value.(time.Time)
			case flow.LabelRate:
				f.now.rate = l.Value.(float64)
			case flow.LabelFrequency:
				f.now.frequency = l.Value.(float64)
			case flow.LabelBurstStart:
				f.now.inBurst = true
			case flow.LabelBurstEnd:
				ends = true
			}
		}
		want := f.truth[item]
		if uint64(item-f.next) != lost || f.indexIsTheItem && index != uint64(item) {
			t.Fatalf("item %d has the index %d, and a gap of %d after item %d", item, index, lost, f.next-1)
		}
		if f.now != want || c.Stream.Rate != want.rate || c.Stream.Frequency != want.frequency {
			t.Fatalf("item %d is labelled %+v in %+v, not %+v", item, f.now, c.Stream, want)
		}
		f.now.inBurst = f.now.inBurst && !ends
		f.now.step(1)
		f.next, f.items = item+1, f.items+1
	}
	if len(c.Items) == 0 && c.Labels[0].Key == flow.LabelGap {
		f.lastLabelledLoss = c.Labels[0].Value.(uint64)
	}
}

func (f *follower) checkCounters(t *testing.T, counters map[string]uint64) {
	t.Helper()
	total, gaps := uint64(len(f.story.items)), f.gaps
	if uint64(f.next) < total {
		gaps++
	}
	if counters["items_lost"] != total-f.items || counters["gaps"] != gaps || f.gaps < 3 {
		t.Errorf("%d of %d items came, with %d gaps, and the counters are %v", f.items, total, gaps, counters)
	}
}

// readSome takes a few chunks, or to the end if that is negative.
func (f *follower) readSome(t *testing.T, out *app.Sink[uint32], chunks int) {
	t.Helper()
	for ; chunks != 0; chunks-- {
		c, err := out.Next(patient(t))
		if errors.Is(err, io.EOF) {
			return
		}
		must(t, err)
		f.take(t, c)
	}
}

func TestASlowReaderDropsAndTheOtherBranchLosesNothing(t *testing.T) {
	for _, leaky := range []bool{false, true} {
		leaks.Check(t)
		ctx, s := patient(t), newStory(1000)
		in, all, slow := app.NewSource[uint32](1000), app.NewSink[uint32](), app.NewDroppingSink[uint32](750)
		g := chain(in, slow)
		if leaky {
			slow = app.NewSink[uint32]()
			g = chain(in, &stream.LeakyQueue{Buffer: 750}, slow)
		}
		g.Add("all", all)
		g.Chain("b0", "all")
		r := start(ctx, t, g, scheduler.Options{Chunk: 64})
		whole := &follower{story: s, now: state{rate: 1000}, indexIsTheItem: true}
		part := &follower{story: s, now: state{rate: 1000}, indexIsTheItem: !leaky}
		for i := range s.labels {
			items, labels := s.push(i)
			got(in.Push(ctx, items, labels...))
			in.Flush()
			for int(whole.next) < (i+1)*pushItems {
				whole.readSome(t, all, 1)
			}
			if i%50 == 49 { // the buffer is full by now
				for from := part.items; part.items < from+600; {
					part.readSome(t, slow, 1)
				}
			}
			if i%200 == 120 {
				must(t, r.Commit(r.Graph()))
			}
		}
		must(t, in.Close())
		if !leaky { // nor does the end of the run wait for the reader
			must(t, r.Wait())
		}
		part.readSome(t, slow, -1)
		must(t, r.Wait())
		part.checkCounters(t, r.Stats().Blocks["b1"].Counters)
		if whole.gaps > 0 || !leaky && part.lastLabelledLoss != uint64(len(s.items))-uint64(part.next) {
			t.Errorf("the other branch has %d gaps, and the last is of %d", whole.gaps, part.lastLabelledLoss)
		}
	}
}

func TestALivePushNeverWaits(t *testing.T) {
	leaks.Check(t)
	ctx, s := patient(t), newStory(1000)
	in, out := app.NewLiveSource[uint32](1000, 750), app.NewSink[uint32]()
	f, kept := &follower{story: s, now: state{rate: 1000}}, uint64(0)
	var r *scheduler.Running
	for i := range s.labels {
		items, labels := s.push(i)
		kept += uint64(got(in.Push(items, labels...)))
		if i == 20 { // what comes before the start counts too
			r = start(ctx, t, chain(in, out), scheduler.Options{Chunk: 64, Latency: time.Millisecond})
		}
		for i%50 == 49 && i < 900 && f.items < kept {
			f.readSome(t, out, 1)
		}
		if i%200 == 120 {
			must(t, r.Commit(r.Graph()))
		}
	}
	for r.Stats().Blocks["b0"].Counters["items_lost"] < uint64(len(s.items))-kept { // while the graph is stalled
		must(t, ctx.Err())
		time.Sleep(time.Millisecond)
	}
	r.Stop()
	must(t, r.Wait())
	f.readSome(t, out, -1)
	f.checkCounters(t, r.Stats().Blocks["b0"].Counters)
	if _, err := in.Push(s.items); f.items != kept || !errors.Is(err, app.ErrClosed) {
		t.Errorf("%d of %d kept items came, and a later push gave %v", f.items, kept, err)
	}
}

func TestALivePushAllocatesNothing(t *testing.T) {
	in, items := app.NewLiveSource[uint32](1e6, 30_000), counting(1000)
	var stamp, frequency any = time.Now(), 1e9
	allocations := testing.AllocsPerRun(1, func() {
		for range 20 { // twice, which fills the buffer
			got(in.Push(items, flow.Label{Key: flow.LabelTime, Value: stamp}))
			got(in.Push(items[:1], flow.Label{Key: flow.LabelFrequency, Value: frequency}))
			in.Overflow(1000)
		}
	})
	if allocations > 0 {
		t.Errorf("the pushes made %v allocations", allocations)
	}
}

func TestARadiosOwnOverflowIsAGap(t *testing.T) {
	ctx, in, out := patient(t), app.NewLiveSource[uint32](1000, 0), app.NewSink[uint32]()
	began := time.Unix(1e9, 0)
	got(in.Push(counting(10), flow.Label{Key: flow.LabelTime, Value: began}))
	in.Overflow(90)
	got(in.Push(counting(10)))
	in.Overflow(0)
	got(in.Push(counting(10)))
	must(t, in.Close())
	r := start(ctx, t, chain(in, out), scheduler.Options{})
	want := []flow.Label{
		{Index: 0, Key: flow.LabelTime, Value: began},
		{Index: 10, Key: flow.LabelGap, Value: uint64(90)},
		{Index: 10, Key: flow.LabelTime, Value: began.Add(100 * time.Millisecond)},
		{Index: 20, Key: flow.LabelGap, Value: uint64(0)},
	}
	var labels []flow.Label
	for c := range out.All(ctx) {
		labels = append(labels, c.Labels...)
	}
	must(t, r.Wait())
	c := r.Stats().Blocks["b0"].Counters
	if !slices.Equal(labels, want) || c["overflows"] != 2 || c["gaps"] != 2 || c["items_lost"] != 90 {
		t.Errorf("the labels are %v, and the counters %v", labels, c)
	}
}

func TestAnImpossibleBufferIsRefused(t *testing.T) {
	for want, g := range map[string]*flow.Graph{
		"over the limit": chain(app.NewLiveSource[uint32](0, 1<<40), app.NewSink[uint32]()),
		"cannot hold -1": chain(app.NewSource[uint32](0), app.NewDroppingSink[uint32](-1)),
	} {
		if err := scheduler.Check(g, scheduler.Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("the error is %v, not %q", err, want)
		}
	}
}

func TestADisplayOnTheDeviceDrops(t *testing.T) {
	eachMode(t, func(p *program) {
		s, in := newStory(100), app.NewDeviceSource[uint32](1000)
		display := app.NewDroppingDeviceSink[uint32](2)
		r, f := p.start(in, display), &follower{story: s, now: state{rate: 1000}, indexIsTheItem: true}
		draw := func() error {
			l, err := display.Borrow(p.ctx)
			if err == nil {
				f.take(p.T, app.Chunk[uint32]{Items: p.read(l)(), Index: l.Index, Labels: l.Labels, Stream: l.Stream})
			}
			return err
		}
		for i := range s.labels {
			items, labels := s.push(i)
			must(p, p.push(in, items, i%3, labels...))
			if i%20 == 19 {
				must(p, draw())
			}
		}
		must(p, errors.Join(in.Close(), r.Wait()))
		for ended := false; !ended; {
			ended = draw() != nil
		}
		f.checkCounters(p.T, r.Stats().Blocks["b1"].Counters)
	})
}

// stubborn is a source that is slow to notice a commit, and has an item left to flush.
type stubborn struct {
	Out              flow.Out[uint32]
	working, release chan struct{}
	flushed          bool
}

func (s *stubborn) Work(*flow.Env) error {
	close(s.working)
	<-s.release
	s.Out.Produce(0)
	return nil
}

func (s *stubborn) Flush(*flow.Env) error {
	if !s.flushed {
		s.Out.Items()[0], s.flushed = 7, true
		s.Out.Produce(1)
	}
	return nil
}

func TestASourceThatIsStoppedDuringACommitStillFlushes(t *testing.T) {
	ctx, out := patient(t), app.NewSink[uint32]()
	in := &stubborn{working: make(chan struct{}), release: make(chan struct{})}
	r := start(ctx, t, chain(in, out), scheduler.Options{})
	<-in.working
	must(t, r.Commit(r.Graph()))
	r.Stop()
	close(in.release)
	equal(t, pipe{out: out}.rest(ctx), []uint32{7})
	must(t, r.Wait())
}

func TestARemovedLiveSourceDeliversWhatItHolds(t *testing.T) {
	ctx, items := patient(t), counting(20_000)
	first, second, out := app.NewLiveSource[uint32](1000, 0), app.NewLiveSource[uint32](1000, 0), app.NewSink[uint32]()
	r := start(ctx, t, chain(first, out), scheduler.Options{Chunk: 64})
	got(first.Push(items[:10_000])) // far more than the graph takes while nobody reads
	got(second.Push(items[10_000:]))
	g := r.Graph()
	g.Replace("b0", second)
	must(t, errors.Join(r.Commit(g), second.Close()))
	equal(t, pipe{out: out}.rest(ctx), items)
	must(t, r.Wait())
}

func TestALivePushAfterACommitTakesTheNewGraph(t *testing.T) {
	ctx, in, out := patient(t), app.NewLiveSource[uint32](1000, 0), app.NewSink[uint32]()
	r := start(ctx, t, chain(in, flow.Func(same), out), scheduler.Options{Chunk: 1})
	for round := range uint32(300) {
		g := r.Graph()
		g.Replace("b1", flow.Func(func(x uint32) uint32 { return x + round }))
		must(t, r.Commit(g))
		got(in.Push([]uint32{0}))
		equal(t, got(out.Next(ctx)).Items, []uint32{round})
	}
	must(t, errors.Join(in.Close(), r.Wait()))
}

func TestALiveSourceCountsWhatIsLeftUnread(t *testing.T) {
	ctx, in, out := patient(t), app.NewLiveSource[uint32](1000, 0), app.NewSink[uint32]()
	got(in.Push(counting(10_000)))
	r := start(ctx, t, chain(in, out), scheduler.Options{Chunk: 64})
	must(t, errors.Join(in.Close(), out.Close(), r.Wait()))
	if b := r.Stats().Blocks["b0"]; b.ItemsOut == 10_000 || b.ItemsOut+b.Counters["items_unread"] != 10_000 {
		t.Errorf("%d items went out, and the counters are %v", b.ItemsOut, b.Counters)
	}
}

func TestEachChannelsBurstsSurviveGaps(t *testing.T) {
	const channels, pushes = 5, 400
	ctx, random := patient(t), rand.New(rand.NewPCG(5, 6))
	in, out := app.NewLiveSource[uint32](1000, 250), app.NewSink[uint32]()
	r := start(ctx, t, chain(in, out), scheduler.Options{Chunk: 16, Latency: time.Millisecond})
	var sent, seen [channels]bool
	var truth [][channels]bool
	items, unread := counting(pushes*pushItems), 0
	for push := range pushes {
		var labels []flow.Label
		for i := range uint64(pushItems) {
			channel, now := random.Uint64N(20*channels), sent
			if channel < channels {
				key := map[bool]string{false: flow.LabelChannelStart, true: flow.LabelChannelEnd}[sent[channel]]
				labels = append(labels, flow.Label{Index: i, Key: key, Value: channel})
				now[channel], sent[channel] = true, !sent[channel]
			}
			truth = append(truth, now)
		}
		unread += got(in.Push(items[push*pushItems:][:pushItems], labels...))
		for push%10 == 9 && unread > 0 {
			c := got(out.Next(ctx))
			unread -= len(c.Items)
			for i, item := range c.Items {
				now := seen
				for ; len(c.Labels) > 0 && c.Labels[0].Index == c.Index+uint64(i); c.Labels = c.Labels[1:] {
					if l := c.Labels[0]; l.Key != flow.LabelGap {
						channel := l.Value.(uint64)
						if seen[channel] == (l.Key == flow.LabelChannelStart) {
							t.Fatalf("item %d has a second %v", item, l)
						}
						now[channel], seen[channel] = true, !seen[channel]
					}
				}
				if now != truth[item] {
					t.Fatalf("item %d is labelled %v, not %v", item, now, truth[item])
				}
			}
		}
	}
	r.Stop()
	must(t, r.Wait())
	if gaps := r.Stats().Blocks["b0"].Counters["gaps"]; gaps < pushes/10 {
		t.Errorf("there were only %d gaps", gaps)
	}
}

// The commit gives the plan a new rate, and so also the frequency that it had before any label.
func TestItemsInALeakyQueueKeepTheirFrequencyAcrossACommit(t *testing.T) {
	ctx, in, out := patient(t), app.NewSource[float32](1000), app.NewSink[float32]()
	fir := &filter.FIR{Taps: filter.Taps{Real: []float64{1}}}
	r := start(ctx, t, chain(in, fir, &stream.LeakyQueue{}, out), scheduler.Options{Device: "cpu", Chunk: 64})
	push := func(total uint64, labels ...flow.Label) {
		got(in.Push(ctx, make([]float32, 10_000), labels...))
		for in.Flush(); r.Stats().Blocks["b2"].ItemsIn < total; time.Sleep(time.Millisecond) {
			must(t, ctx.Err())
		}
	}
	push(10_000, flow.Label{Key: flow.LabelFrequency, Value: 1e8})
	must(t, r.Set("b1", "decimate", 2))
	must(t, r.Commit(r.Graph()))
	push(15_000)
	must(t, in.Close())
	for c := range out.All(ctx) {
		if rate := map[bool]float64{true: 1000, false: 500}[c.Index < 10_000]; c.Stream.Frequency != 1e8 || c.Stream.Rate != rate {
			t.Fatalf("item %d is in %+v", c.Index, c.Stream)
		}
	}
	must(t, r.Wait())
}
