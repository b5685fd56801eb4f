package scheduler_test

import (
	"runtime"
	"testing"
	"weak"

	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/scheduler"
)

func ignorer() flow.Block { return script(1, 0, func(*scripted, *flow.Env) error { return nil }) }

// Block c has a task of its own in the first plan, and is fused in the others.
func TestRemovedBlocksAreFreed(t *testing.T) {
	onDevice(t, func(t *testing.T, options scheduler.Options) {
		g, side := line(newMetered(ramp(10)), newAffine(3, 0), newAffine(1, 5), ignorer()), &sink{}
		g.Add("side", side)
		g.Chain("b", "side")
		removed, r := weak.Make(side), start(t, g, options)
		g = r.Graph()
		g.Remove("side")
		for range 3 { // each waits for the one before it
			must(t, r.Commit(g))
		}
		if runtime.GC(); removed.Value() != nil {
			t.Error("the run still holds a block that was removed")
		}
		r.Stop()
		must(t, r.Wait())
	})
}

func TestAProbeDoesNotOutliveItsBlock(t *testing.T) {
	onDevice(t, func(t *testing.T, options scheduler.Options) {
		options.Chunk = 1000
		r := start(t, line(&counter{}, newAffine(3, 0), newAffine(1, 5), ignorer()), options)
		_, err := r.Probe(t.Context(), "b", 1)
		must(t, err)
		g := r.Graph()
		g.Replace("b", newAffine(5, 0))
		must(t, r.Commit(g))
		must(t, r.Commit(g))
		if c := r.Plan().Blocks[2]; len(c.Fused) != 2 {
			t.Errorf("the kernels are still parted: %s", c.Unfused)
		}
		r.Stop()
		must(t, r.Wait())
	})
}
