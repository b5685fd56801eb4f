package batch

import (
	"log/slog"
	"testing"
	"time"

	"github.com/flowrun/flowrun/internal/cluster"
	"github.com/flowrun/flowrun/internal/cluster/bus"
	"github.com/flowrun/flowrun/internal/cluster/confine"
)

func TestOneAttemptCounts(t *testing.T) {
	q, tried, now := &Queue{log: slog.New(slog.DiscardHandler)}, &trials{}, time.Now()
	for _, step := range []struct {
		after          time.Duration
		attempt, state string
		wanted         bool
	}{
		{0, "x", declined, false},
		{0, "a", running, true},
		{beat, "b", running, false}, // a is alive
		{silence, "a", running, true},
		{silence, "c", running, true},
		{silence, "a", finished, false},
		{0, "c", running, true},
		{silence, "d", running, true},
	} {
		now = now.Add(step.after)
		if ok, err := q.admit(&Job{}, tried, report{Result: Result{Attempt: step.attempt}, State: step.state}, now); ok != step.wanted || err != nil {
			t.Fatalf("the answer to %+v is wrong (%v)", step, err)
		}
	}
	_, err := q.admit(&Job{}, tried, report{Result: Result{Attempt: "e"}, State: running}, now.Add(silence))
	wantError(t, err, "3 nodes were lost")
}

func newQueue(t *testing.T) *Queue {
	connection, err := bus.Embed(bus.Config{URL: "127.0.0.1:0"}, t.TempDir())
	must(t, err)
	t.Cleanup(connection.Close)
	q, err := NewQueue(t.Context(), connection, slog.New(slog.DiscardHandler))
	must(t, err)
	return q
}

func TestANodesErrorReachesTheBatch(t *testing.T) {
	b := newBatch(t, "../out/{name}")
	write(t, "root/t.yaml", copying)
	t.Chdir("root")
	write(t, "in/a.u8", "a", "in/b.u8", "b")
	q := newQueue(t)
	root, err := confine.New(".")
	must(t, err)
	served := make(chan error, 1)
	go func() { served <- Serve(t.Context(), &cluster.Node{Bus: q.bus, Registry: b.Registry, Root: root}) }()
	t.Cleanup(func() { must(t, <-served) })
	_, err = b.Prepare(t.Context())
	must(t, err)
	ended := 0
	must(t, b.Run(t.Context(), q, 2, nil, func(o Outcome) {
		ended++
		wantError(t, o.Err, "outside the node's root")
	}))
	if ended != 2 {
		t.Errorf("%d jobs ended, want 2", ended)
	}
}
