package scheduler_test

import (
	"context"
	"errors"
	"runtime"
	"testing"
	"time"
	"weak"

	"github.com/flowrun/flowrun/blocks/app"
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
		g, expire := r.Graph(), scheduler.Expiry(r, "b")
		g.Replace("b", newAffine(5, 0))
		must(t, r.Commit(g))
		must(t, r.Commit(g))
		if c := r.Plan().Blocks[2]; len(c.Fused) != 2 {
			t.Errorf("the kernels are still parted: %s", c.Unfused)
		}
		_, err = r.Probe(t.Context(), "b", 1)
		must(t, errors.Join(err, expire()))
		if c := r.Plan().Blocks[2]; len(c.Fused) != 0 {
			t.Error("the old block's lease has ended the new one's")
		}
		r.Stop()
		must(t, r.Wait())
	})
}

func TestAWaitingProbeFollowsACommit(t *testing.T) {
	onDevice(t, func(t *testing.T, options scheduler.Options) {
		err := probeAcross(t, options, func(g *flow.Graph) {
			g.Remove("c")
			g.Add("fused", newAffine(1, 5))
			g.Add("end", ignorer())
			g.Chain("b", "fused", "end")
		})
		if err != nil {
			t.Errorf("the probe of a block that was fused: %v", err)
		}
		if err := probeAcross(t, options, func(g *flow.Graph) { g.Replace("b", newAffine(5, 0)) }); !errors.Is(err, scheduler.ErrEnded) {
			t.Errorf("the probe of a block that was removed: %v", err)
		}
	})
}

// probeAcross returns the error of a probe on b that gets no item until an edit has passed through.
func probeAcross(t *testing.T, options scheduler.Options, edit func(*flow.Graph)) error {
	in, probed := app.NewSource[uint32](1), make(chan error)
	r := start(t, line(in, newAffine(3, 0), ignorer()), scheduler.Hasty(options, 5*time.Millisecond))
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	go func() {
		_, err := r.Probe(ctx, "b", 1)
		probed <- err
	}()
	for !scheduler.Probed(r, "b") {
		time.Sleep(time.Millisecond)
	}
	g := r.Graph()
	edit(g)
	must(t, errors.Join(r.Commit(g), r.Commit(g))) // the second waits for the first to pass
	for {
		select {
		case err := <-probed:
			r.Stop()
			must(t, r.Wait())
			return err
		case <-time.After(time.Millisecond):
			_, _ = in.Push(ctx, []uint32{1}) // the probe reports a timeout
			in.Flush()
		}
	}
}
