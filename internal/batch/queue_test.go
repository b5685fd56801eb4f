package batch

import (
	"encoding/json"
	"log/slog"
	"strings"
	"testing"

	"github.com/flowrun/flowrun/internal/cluster"
	"github.com/flowrun/flowrun/internal/cluster/bus"
)

func TestOnlyTheNewestAttemptCountsAndThreeAreAllowed(t *testing.T) {
	connection, err := bus.Embed(bus.Config{URL: "127.0.0.1:0"}, t.TempDir())
	must(t, err)
	defer connection.Close()
	q, err := NewQueue(t.Context(), connection, slog.New(slog.DiscardHandler))
	must(t, err)
	ended := make(chan error, 1)
	go func() {
		_, err := q.Do(t.Context(), &Job{Input: "a.u8"})
		ended <- err
	}()
	s := &service{Node: &cluster.Node{Bus: connection}}
	consumer, err := s.join(t.Context())
	must(t, err)
	m, err := consumer.Next()
	must(t, err)
	for _, step := range []struct {
		attempt, state string
		wanted         bool
	}{{"a", running, true}, {"x", declined, false}, {"a", running, true}, {"b", running, true}, {"a", finished, false}, {"c", running, true}} {
		if ok, err := s.tell(m, report{Result: Result{Attempt: step.attempt}, State: step.state}); ok != step.wanted || err != nil {
			t.Fatalf("%+v: the answer is %v, %v", step, ok, err)
		}
	}
	fourth, err := json.Marshal(report{Result: Result{Attempt: "d"}, State: running})
	must(t, err)
	must(t, connection.Publish(strings.Replace(m.Subject(), jobSubject, reportSubject, 1), fourth))
	wantError(t, <-ended, "3 nodes were lost")
}
