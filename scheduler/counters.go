package scheduler

import (
	"maps"
	"sync/atomic"
	"time"

	"github.com/flowrun/flowrun/internal/plan"
)

type edgeCounters struct {
	items, uploaded, downloaded, copied atomic.Uint64
}

// count adds a call to the counters of the user's own blocks and edges,
// however they were fused.
func (t *task) count() {
	if t.main == nil {
		return
	}
	passing := 0 // items on the edge from one fused block to the next
	for i, b := range t.blocks {
		if t.launcher != nil {
			b.launches.Add(1)
		}
		if i == 0 {
			for p, r := range t.in {
				passing = r.used - max(0, r.used+r.padding-r.items)
				b.take(p, passing)
			}
		} else {
			b.take(0, passing)
		}
		for p := range b.written {
			if b == t.main {
				passing = t.out[p].made
			}
			b.written[p].Add(uint64(passing))
		}
	}
}

func (b *block) take(port, items int) {
	b.read[port].Add(uint64(items))
	b.edges[port].items.Add(uint64(items))
}

// countLeft records the items that never made a whole step.
func (t *task) countLeft(r *reader, items int) {
	r.edge.items.Add(uint64(items))
	for i, b := range t.blocks {
		if b == t.main {
			break
		}
		b.read[0].Add(uint64(items))
		b.written[0].Add(uint64(items))
		t.blocks[i+1].edges[0].items.Add(uint64(items))
	}
	t.main.left.Add(uint64(items))
	t.main.env.Log.Warn("the stream ended inside a step, so its last items were dropped", "items", items, "step", r.consume)
}

func sum(counters []atomic.Uint64) (total uint64) {
	for i := range counters {
		total += counters[i].Load()
	}
	return total
}

// Stats returns the counters so far. It may be called at any time.
func (r *Running) Stats() Stats {
	r.mu.Lock()
	defer r.mu.Unlock()
	stats := Stats{Seconds: r.elapsed.Seconds(), Blocks: map[string]BlockStats{}, Edges: []EdgeStats{}}
	if r.elapsed == 0 {
		stats.Seconds = time.Since(r.started).Seconds()
	}
	for _, planned := range r.plan.Blocks {
		b := r.blocks[planned.Name]
		b.mu.Lock()
		stats.Blocks[planned.Name] = BlockStats{
			Device: planned.Device.Label(), ItemsIn: sum(b.read), ItemsOut: sum(b.written),
			ItemsLeft: b.left.Load(), Launches: b.launches.Load(), Counters: maps.Clone(b.counters),
		}
		b.mu.Unlock()
	}
	for _, e := range r.plan.Edges {
		from, to := e.Ends()
		c := r.edges[[2]string{from, to}]
		stats.Edges = append(stats.Edges, EdgeStats{
			From: from, To: to, Memory: string(e.Memory), Items: c.items.Load(),
			BytesUploaded: c.uploaded.Load(), BytesDownloaded: c.downloaded.Load(), BytesCopied: c.copied.Load(),
		})
	}
	return stats
}

// countersOf returns the counters of an edge, which outlast any one plan.
func (r *Running) countersOf(e *plan.Edge) *edgeCounters {
	from, to := e.Ends()
	key := [2]string{from, to}
	if r.edges[key] == nil {
		r.edges[key] = &edgeCounters{}
	}
	return r.edges[key]
}
