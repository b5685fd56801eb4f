package cluster

import (
	"fmt"
	"math"
	"time"

	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/internal/plan"
)

// A sender's counters differ while it is writing, as it is while its window is full.
const (
	writesBegun = "writes_begun"
	writesEnded = "writes_ended"
)

// drift finds a join that spans nodes and can never go on: one of its inputs is
// full, and so holds up the fork from which the other, empty one is fed. Only
// the controller sees both, in the parts' counters.
type drift struct {
	run    *Run
	stalls map[*plan.Edge]stall // by the empty input
}

// stall is how things stood when such a join was first seen.
type stall struct {
	items  uint64              // through all the blocks before the empty input
	clocks map[*member]float64 // each part's own, which stands still while it is not heard
}

// reading is the latest of what the parts have told.
type reading struct {
	layout  *layout
	edges   map[[2]string]uint64
	blocks  map[string]uint64
	writing map[string]bool
	clocks  map[*member]float64
}

func (r *Run) read() reading {
	now := reading{r.layout, map[[2]string]uint64{}, map[string]uint64{}, map[string]bool{}, map[*member]float64{}}
	for _, m := range r.members {
		s := m.latest()
		if !s.Done {
			now.clocks[m] = s.Stats.Seconds
		}
		for _, e := range s.Stats.Edges {
			now.edges[[2]string{e.From, e.To}] = e.Items
		}
		for name, b := range s.Stats.Blocks {
			now.blocks[name], now.writing[name] = b.ItemsIn+b.ItemsOut, b.Counters[writesBegun] > b.Counters[writesEnded]
		}
	}
	return now
}

// state says how an input of a join stands, if it has a wide window.
func (now reading) state(e *plan.Edge) (full, empty bool) {
	from, to := e.Ends()
	rt := now.layout.routes[[2]string{from, to}]
	if !rt.wide {
		return false, false
	}
	near, far := rt.halves(from, to)
	full = now.writing[rt.cut.sender()]
	return full, !full && now.edges[near] < now.edges[far]+uint64(e.To.Setup.ConsumeOn(e.In))
}

// check returns the fault of a join that has stood so for the run's patience.
func (d *drift) check() error {
	now, before := d.run.read(), d.stalls
	d.stalls = map[*plan.Edge]stall{}
	for _, b := range now.layout.plan.Blocks {
		var full, empty *plan.Edge
		for _, e := range b.Inputs {
			if isFull, isEmpty := now.state(e); isFull {
				full = e
			} else if isEmpty {
				empty = e
			}
		}
		if full == nil || empty == nil || !shareAFork(full, empty) {
			continue
		}
		s := stall{clocks: now.clocks}
		for earlier := range plan.Reach(empty.From, upstream) {
			s.items += now.blocks[earlier.Name]
		}
		if old, seen := before[empty]; seen && old.items == s.items {
			s = old
		}
		if d.stalls[empty] = s; s.lasted(now) >= d.run.options.Patience {
			return drifted(full, empty, d.run.options.joinWindow)
		}
	}
	return nil
}

func shareAFork(a, b *plan.Edge) bool {
	theirs := plan.Reach(b.From, upstream)
	for block := range plan.Reach(a.From, upstream) {
		if theirs[block] {
			return true
		}
	}
	return false
}

func (s stall) lasted(now reading) time.Duration {
	if len(now.clocks) == 0 {
		return 0
	}
	seconds := math.Inf(1)
	for m, clock := range now.clocks {
		seconds = min(seconds, clock-s.clocks[m])
	}
	return time.Duration(seconds * float64(time.Second))
}

func drifted(full, empty *plan.Edge, window int) error {
	fullFrom, fullTo := full.Ends()
	emptyFrom, emptyTo := empty.Ends()
	return full.To.Blame(&flow.Error{
		Message: fmt.Sprintf("the run has stalled, with %s -> %s full and %s -> %s empty", fullFrom, fullTo, emptyFrom, emptyTo),
		Hint:    fmt.Sprintf("branches that rejoin have drifted more than %d MiB apart; make them give items at the same rate", window>>20),
	})
}
