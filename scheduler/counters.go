package scheduler

import (
	"maps"
	"sync/atomic"
	"time"
)

type edgeCounters struct {
	items, uploaded, downloaded, copied atomic.Uint64
}

// count adds a call to the counters of the user's own blocks and edges,
// however they were fused.
func (t *task) count() {
	passing := 0 // items on the edge from one fused block to the next
	for i, b := range t.blocks {
		if t.launcher != nil {
			b.launches.Add(1)
		}
		if i == 0 {
			for p, r := range t.in {
				passing = r.used - max(0, r.used+r.padding-r.items)
				b.read[p].Add(uint64(passing))
				r.edge.items.Add(uint64(passing))
			}
		} else {
			b.read[0].Add(uint64(passing))
			t.joints[i-1].items.Add(uint64(passing))
		}
		for p := range b.written {
			if b == t.main {
				passing = t.out[p].made
			}
			b.written[p].Add(uint64(passing))
		}
	}
}

// countFolded takes items through the blocks before the main one, but no further.
func (t *task) countFolded(r *reader, items int) {
	for i, b := range t.blocks {
		if b == t.main {
			return
		}
		if i == 0 {
			r.edge.items.Add(uint64(items))
		} else {
			t.joints[i-1].items.Add(uint64(items))
		}
		b.read[0].Add(uint64(items))
		b.written[0].Add(uint64(items))
	}
}

// countLeft records the items that never made a whole step.
func (t *task) countLeft(r *reader, items int) {
	t.countFolded(r, items)
	edge := r.edge
	for i, b := range t.blocks[1:] {
		if b == t.main {
			edge = t.joints[i]
		}
	}
	edge.items.Add(uint64(items))
	t.main.left.Add(uint64(items))
	t.main.log.Warn("the stream ended inside a step, so its last items were dropped", "items", items, "step", r.consume)
}

func sum(counters []atomic.Uint64) (total uint64) {
	for i := range counters {
		total += counters[i].Load()
	}
	return total
}

// Stats returns the counters so far, for the blocks and edges of the current
// graph. It may be called at any time.
func (r *Running) Stats() Stats {
	r.mu.Lock()
	defer r.mu.Unlock()
	a := r.current.Load()
	stats := Stats{Seconds: r.elapsed.Seconds(), Blocks: map[string]BlockStats{}, Edges: []EdgeStats{}}
	if !r.ended {
		stats.Seconds = time.Since(r.started).Seconds()
	}
	for _, planned := range a.plan.Blocks {
		b := a.blocks[planned.Name]
		b.mu.Lock()
		stats.Blocks[planned.Name] = BlockStats{
			Device: planned.Device.Label(), ItemsIn: sum(b.read), ItemsOut: sum(b.written),
			ItemsLeft: b.left.Load(), Launches: b.launches.Load(), Counters: maps.Clone(b.counters),
		}
		b.mu.Unlock()
	}
	for _, e := range a.plan.Edges {
		from, to := e.Ends()
		c := a.counters[[2]string{from, to}]
		stats.Edges = append(stats.Edges, EdgeStats{
			From: from, To: to, Memory: string(e.Memory), Items: c.items.Load(),
			BytesUploaded: c.uploaded.Load(), BytesDownloaded: c.downloaded.Load(), BytesCopied: c.copied.Load(),
		})
	}
	for _, link := range a.plan.Links {
		from, to := link.Ends()
		stats.Links = append(stats.Links, LinkStats{From: from, To: to, Messages: a.counters[[2]string{from, to}].items.Load()})
	}
	r.profiler.report(a, &stats)
	return stats
}

// countersOf returns the counters of an edge or link, which go on from the
// previous plan's if it has the same.
func (a *assembly) countersOf(e interface{ Ends() (string, string) }) *edgeCounters {
	from, to := e.Ends()
	key := [2]string{from, to}
	if previous := a.previous.Load(); a.counters[key] == nil && previous != nil {
		a.counters[key] = previous.counters[key]
	}
	if a.counters[key] == nil {
		a.counters[key] = &edgeCounters{}
	}
	return a.counters[key]
}
