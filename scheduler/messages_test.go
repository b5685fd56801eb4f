package scheduler_test

import (
	"io"
	"sync/atomic"
	"testing"

	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/internal/testing/leaks"
	"github.com/flowrun/flowrun/scheduler"
)

// talker sends 0, 1, 2… in tens, up to Count.
type talker struct {
	Out   flow.MessageOut
	Count uint32
	sent  *atomic.Uint32
}

func newTalker(count uint32) *talker { return &talker{Count: count, sent: new(atomic.Uint32)} }

func (b *talker) Work(*flow.Env) error {
	for range 10 {
		if b.sent.Load() == b.Count {
			return io.EOF
		}
		b.Out.Send(b.sent.Add(1) - 1)
	}
	return nil
}

// unpack makes an item of each message.
type unpack struct {
	In  flow.MessageIn
	Out flow.Out[uint32]
}

func (b *unpack) Setup(s *flow.Setup) error {
	s.Variable = true
	return nil
}

func (b *unpack) Work(*flow.Env) error {
	n := min(b.In.Len(), b.Out.Len())
	for i := range n {
		message, _ := b.In.Next()
		b.Out.Items()[i] = message.(uint32)
	}
	b.Out.Produce(n)
	return nil
}

// relay passes messages on, as changed by pass.
type relay struct {
	In   flow.MessageIn
	Out  flow.MessageOut
	pass func(uint32) (any, bool)
}

func (b *relay) Work(*flow.Env) error {
	for message, ok := b.In.Next(); ok; message, ok = b.In.Next() {
		if changed, ok := b.pass(message.(uint32)); ok {
			b.Out.Send(changed)
		}
	}
	return nil
}

var onHost = scheduler.Options{Device: "cpu", Logger: quiet, Chunk: 100}

func TestMessagesArriveInOrderThroughBoundedQueues(t *testing.T) {
	leaks.Check(t)
	const count = 100_000
	talk, lag := newTalker(count), uint32(0)
	var got []uint32
	out := script(1, 0, func(b *scripted, _ *flow.Env) error {
		got = append(got, b.In[0].Items()...)
		lag = max(lag, talk.sent.Load()-uint32(len(got)))
		return nil
	})
	r := start(t, line(talk, &relay{pass: func(n uint32) (any, bool) { return n, true }}, &unpack{}, out), onHost)
	for range 20 {
		if r.Commit(r.Graph()) != nil {
			break // it has ended
		}
	}
	must(t, r.Wait())
	same(t, "output", got, ramp(count))
	if links := r.Stats().Links; lag > 5*4096 || len(links) != 2 || links[1].Messages != count {
		t.Errorf("the sender got %d messages ahead; links: %+v", lag, links)
	}
}

func TestAnEndlessSenderStopsWithItsReceiver(t *testing.T) {
	leaks.Check(t)
	out := &sink{}
	run(t, line(newTalker(1<<32-1), &unpack{}, &window{Stop: 10_000}, out), onHost)
	same(t, "output", out.Items, ramp(10_000))
}

func TestAMessageCycleEnds(t *testing.T) {
	leaks.Check(t)
	seen := 0
	g := line(newTalker(10_000), &relay{pass: func(n uint32) (any, bool) { seen++; return n + 1<<20, n < 1<<20 }})
	g.Chain("b", "b")
	if run(t, g, onHost); seen != 20_000 {
		t.Errorf("it saw %d messages", seen)
	}
}

func TestAMessageSetsAParameter(t *testing.T) {
	everywhere(t, func(t *testing.T, options scheduler.Options) {
		in, out, told := newMetered(ramp(1000)), &sink{}, make(chan struct{})
		g := line(in, newAffine(1, 0), out)
		g.Add("talk", newTalker(3))
		g.Add("tune", &closing{told, relay{pass: func(n uint32) (any, bool) {
			return []any{flow.At{Index: 300, Value: 2}, "nonsense", flow.At{Index: 600, Value: 5}}[n], true
		}}})
		g.Chain("talk", "tune", "b.a")
		r := start(t, g, options)
		<-told
		in.allow <- 1000
		must(t, r.Wait())
		same(t, "output", out.Items, append(append(ramp(300), affineOf(2, 0, in.Items[300:600])...), affineOf(5, 0, in.Items[600:])...))
		if refused := r.Stats().Blocks["b"].Counters["refused_changes"]; refused != 1 {
			t.Errorf("%d changes were refused", refused)
		}
	})
}

type closing struct {
	closed chan struct{}
	relay
}

func (c *closing) Close() error {
	close(c.closed)
	return nil
}

func TestWrongMessageConnections(t *testing.T) {
	for want, chain := range map[string][]string{
		`"talk" gives messages, but "b" takes none`: {"talk", "b"},
		`did you mean "history"`:                    {"talk", "b.histry"},
		`"b.history" takes messages, but "a" gives`: {"a", "b.history"},
		`message input "in" is not connected`:       {"talk", "b.history"},
	} {
		g := line(&counter{}, newStir(1, 1, 1, 0), &sink{})
		g.Add("talk", newTalker(1))
		g.Add("idle", &relay{})
		g.Chain(chain...)
		wantError(t, scheduler.Check(g, onHost), want)
	}
}
