package dma_test

import (
	"errors"
	"slices"
	"testing"

	"github.com/flowrun/flowrun/cl"
	"github.com/flowrun/flowrun/internal/device/clhook"
	"github.com/flowrun/flowrun/internal/testing/programtest"
)

func marker(q cl.Queue, wait []cl.Event) (cl.Event, error) { return q.Marker(wait) }

func TestTheTrailFindsWhoHoldsAQueueUp(t *testing.T) {
	d := programtest.Open(t)
	for behind, want := range map[int][]any{0: {"held"}, 63: {"held"}, 200: nil} {
		q, calls := d.Queue, clhook.Watch("")
		turns := func(n int) {
			for range n {
				d.Must(errors.Join(q.SetOwner("innocent", false), q.Enqueue(marker)))
			}
		}
		turns(100)
		if calls.Stop(); calls.Seen() != 100 {
			t.Errorf("100 signed commands took %d calls", calls.Seen())
		}
		if d.Must(q.Finish()); !q.Progress().Done {
			t.Error("a finished queue is held up")
		}
		gate, err := d.Context.NewUserEvent()
		d.Must(errors.Join(err, q.SetOwner("held", false)))
		d.Must(q.Enqueue(func(q cl.Queue, _ []cl.Event) (cl.Event, error) { return q.Marker([]cl.Event{gate}) }))
		turns(behind)
		if h := q.Progress(); h.Done || !slices.Equal(h.Owners, want) {
			t.Errorf("with %d behind it: %+v", behind, h)
		}
		d.Must(errors.Join(gate.SetStatus(cl.Complete), gate.Release(), q.Finish()))
	}
}

// BenchmarkSign is all that a launch pays for being traceable.
func BenchmarkSign(b *testing.B) {
	q := programtest.Open(b).Queue
	eventless := func(cl.Queue, []cl.Event) (cl.Event, error) { return 0, nil }
	for _, name := range []string{"unsigned", "signed"} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if name == "signed" {
					_ = q.SetOwner(b, false) // neither makes a call
				}
				_ = q.Enqueue(eventless)
			}
		})
	}
}
