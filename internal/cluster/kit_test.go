package cluster_test

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/flowrun/flowrun/blocks"
	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/internal/cluster"
	"github.com/flowrun/flowrun/internal/cluster/bus"
	"github.com/flowrun/flowrun/internal/cluster/confine"
	"github.com/flowrun/flowrun/scheduler"
	"github.com/flowrun/flowrun/topologies"
)

// ramp counts, with a label on every thousandth item. Only the nodes have it.
type ramp struct {
	Out   flow.Out[float32]
	Items uint64 `param:"items" doc:"How many; 0 is endless."`
	Then  string `param:"then" choices:"end|fail|wait" default:"end" doc:"What follows them."`
}

func (*ramp) Setup(s *flow.Setup) error {
	s.Out[0].Rate, s.Out[0].Frequency = 1e6, 433e6
	return nil
}

func (r *ramp) Work(env *flow.Env) error {
	room, first := r.Out.Items(), r.Out.Index()
	if r.Items > 0 {
		room = room[:min(uint64(len(room)), r.Items-first)]
	}
	for i := range room {
		n := first + uint64(i)
		if room[i] = float32(n % (1 << 20)); n%1000 == 0 {
			r.Out.Label(i, "mark", n)
		}
	}
	switch r.Out.Produce(len(room)); {
	case len(room) > 0:
		return nil
	case r.Then == "fail":
		return errors.New("the antenna fell off")
	case r.Then == "wait":
		<-env.Context.Done()
	}
	return io.EOF
}

// keep is a sink that holds on to everything.
type keep struct {
	In flow.Input

	stream flow.Stream
	bytes  []byte
	labels []flow.Label
}

func (k *keep) Setup(s *flow.Setup) error { k.stream = s.In[0]; return nil }

func (k *keep) Work(*flow.Env) error {
	k.bytes, k.labels = append(k.bytes, k.In.Bytes()...), append(k.labels, k.In.Labels()...)
	return nil
}

// echo passes messages on, and keeps them.
type echo struct {
	In       flow.MessageIn
	Out      flow.MessageOut
	messages []any
}

func (e *echo) Work(*flow.Env) error {
	for m, ok := e.In.Next(); ok; m, ok = e.In.Next() {
		e.messages = append(e.messages, m)
		e.Out.Send(m)
	}
	return nil
}

// rig is a server and the nodes a and b, which share a root.
type rig struct {
	*testing.T
	bus     *bus.Bus
	root    string
	options scheduler.Options
	graph   *flow.Graph

	joinWindow int
}

func newRig(t *testing.T) *rig {
	t.Parallel()
	quiet := slog.New(slog.DiscardHandler)
	r := &rig{T: t, root: t.TempDir(), options: scheduler.Options{Device: "cpu", Logger: quiet}}
	server, err := bus.Embed(bus.Config{URL: "127.0.0.1:0"}, t.TempDir())
	r.must(err)
	t.Cleanup(server.Close)
	root, err := confine.New(r.root)
	r.must(err)
	r.bus = server
	var nodes sync.WaitGroup
	for _, name := range []string{"a", "b"} {
		node := &cluster.Node{Name: name, Registry: registry(), Root: root, Logger: quiet}
		node.Registry.Register("ramp", "Counts.", func() flow.Block { return &ramp{} })
		node.Bus, err = bus.Connect(bus.Config{URL: server.URL()})
		r.must(err)
		t.Cleanup(node.Bus.Close)
		nodes.Go(func() {
			if err := cluster.Serve(t.Context(), node); err != nil {
				t.Error(err)
			}
		})
	}
	t.Cleanup(nodes.Wait)
	for found := []cluster.Info{}; len(found) < 2; time.Sleep(5 * time.Millisecond) {
		found, err = cluster.Discover(t.Context(), server, 100*time.Millisecond, "a", "b")
		r.must(err)
	}
	return r
}

func registry() *flow.Registry {
	r := blocks.Registry()
	r.Register("keep", "Keeps.", func() flow.Block { return &keep{} })
	r.Register("echo", "Echoes.", func() flow.Block { return &echo{} })
	r.Register("twice", "Doubles.", func() flow.Block { return &twice{} })
	return r
}

func (r *rig) must(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r *rig) start(text string) (*cluster.Run, error) {
	options := cluster.Options{Options: r.options, Values: map[string]map[string]any{}}
	cluster.SetJoinWindow(&options, r.joinWindow)
	load := topologies.Options{Registry: registry()}
	load.OnNode = func(block string, values map[string]any) { options.Values[block] = values }
	var err error
	if r.graph, err = topologies.Parse("t.yaml", []byte(text), load); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(r.Context(), 30*time.Second) // it only ends a hang
	r.Cleanup(cancel)
	return cluster.Start(ctx, r.bus, r.graph, options)
}

func (r *rig) run(text string) scheduler.Stats {
	r.Helper()
	run, err := r.start(text)
	r.must(err)
	r.must(run.Wait())
	return run.Stats()
}

func block[B any](r *rig, name string) *B {
	for _, node := range r.graph.Nodes {
		if node.Name == name {
			return node.Block.(*B)
		}
	}
	return nil
}

// wantItems checks what the block "out" has kept.
func (r *rig) wantItems(n int, item func(i int) float32) {
	r.Helper()
	got := flow.Cast[float32](block[keep](r, "out").bytes)
	if len(got) != n {
		r.Fatalf("%d items came, want %d", len(got), n)
	}
	for i, x := range got {
		if x != item(i) {
			r.Fatalf("item %d is %g, want %g", i, x, item(i))
		}
	}
}

func counted(i int) float32 { return float32(i % (1 << 20)) }

func (r *rig) wantError(err error, parts ...string) {
	r.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			r.Errorf("%q is not in: %v", part, err)
		}
	}
}
