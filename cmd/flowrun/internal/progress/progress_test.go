package progress

import (
	"testing"
	"time"

	"github.com/flowrun/flowrun/scheduler"
)

func TestLine(t *testing.T) {
	stats := scheduler.Stats{Seconds: 2, Edges: []scheduler.EdgeStats{
		{From: "in.out", To: "mid.in", Items: 8_004_000},
		{From: "mid.out", To: "out.in", Items: 1000},
	}}
	const speed = "8M items, 4M items/s (2x real time)"
	for _, c := range []struct {
		name         string
		source, sink uint64
		limit        time.Duration
		want         string
	}{
		{"endless", 0, 0, 0, speed},
		{"the sink decides", 8_004_000, 4000, 0, speed + ", 25%, 6s left"},
		{"the sink's length depends on the data", 16_008_000, 0, 0, speed + ", 50%, 2s left"},
		{"endless for a time", 0, 0, 200 * time.Second, speed + ", 1%, 3m18s left"},
		{"time ends first", 0, 4000, 4 * time.Second, speed + ", 50%, 2s left"},
	} {
		m := New(&scheduler.Plan{
			Blocks: []scheduler.BlockPlan{{Name: "in", Source: true}, {Name: "mid"}, {Name: "out", Sink: true}},
			Edges: []scheduler.EdgePlan{
				{From: "in.out", To: "mid.in", Rate: 2e6, Length: c.source},
				{From: "mid.out", To: "out.in", Length: c.sink},
			},
		}, c.limit)
		if got := m.Line(stats, 2*time.Second); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
		if got := m.Summary(stats); got != "8M items in 2.00 s, 4M items/s (2x real time)" {
			t.Errorf("summary: %q", got)
		}
	}
}
