//go:build linux

package trials

import (
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/flowrun/flowrun/flow/flowtest"
	"github.com/flowrun/flowrun/internal/testing/delays"
	"github.com/flowrun/flowrun/scheduler"
)

// usualCount seeds are run unless a flag says otherwise. They keep to a few programs.
const usualCount = 300

var (
	count     = flag.Uint64("topologies", usualCount, "how many random topologies to run")
	firstSeed = flag.Uint64("seed", 0, "the seed of the first of them")
)

// Random graphs of host, device and plugin blocks give the items and labels
// that evaluating one whole stream after another gives.
func TestRandomTopologies(t *testing.T) {
	const mostFailures = 10
	r, met, failures := newRig(t), coverage{}, 0
	for seed := *firstSeed; seed < *firstSeed+*count && failures < mostFailures; seed++ {
		if !t.Run(fmt.Sprint(seed), func(t *testing.T) { tryTopology(t, r, seed, met) }) {
			t.Errorf("to repeat: go test ./internal/testing/trials -run Random -topologies 1 -seed %d", seed)
			failures++
		}
	}
	if *count >= usualCount && failures == 0 {
		met.check(t)
	}
}

func tryTopology(t *testing.T, r *rig, seed uint64, met coverage) {
	d := &drawing{Rand: rand.New(rand.NewPCG(seed, 0)), rig: r, t: t, lavish: seed >= usualCount}
	d.kernels, d.plugins = !d.oneIn(3), d.oneIn(4)
	options := r.options
	options.NoFuse, options.Transfer = d.oneIn(4), among(d, "staged", "mapped")
	length := among(d, 0, 1, 100, 4099, 4099, 4099, 6000, 6000, 20000, 100000)
	mostChunks := 3000
	delayed := d.kernels && d.oneIn(4)
	switch {
	case delayed:
		mostChunks = 10
	case d.kernels || d.plugins:
		mostChunks = 100
	}
	if !d.oneIn(4) {
		options.Chunk = 1 + length/(1+d.IntN(mostChunks))
	}
	for range among(d, 1, 1, 2) {
		d.addSource(length + among(d, 0, 0, 17))
	}
	for range 1 + d.IntN(9) {
		d.grow()
	}
	sinks := d.addSinks()
	defer func() {
		if t.Failed() {
			t.Logf("chunk %d, %s, no-fuse %v, delayed %v\n%s", options.Chunk, options.Transfer, options.NoFuse, delayed, strings.Join(d.story, "\n"))
		}
	}()

	seen := map[string]bool{}
	defer met.add(seen)
	if delayed {
		restore := delays.Commands(t, seed)
		defer func() { seen["delayed completions, "+options.Transfer] = restore() > 0 }()
	}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	running, err := scheduler.Start(ctx, &d.graph, options)
	must(t, err)
	defer time.AfterFunc(patience, cancel).Stop() // only now: a busy machine builds slowly
	must(t, running.Wait())
	for o, sink := range sinks {
		want := make([]float32, len(o.values))
		for i, x := range o.values {
			want[i] = float32(x)
		}
		if !slices.Equal(sink.Items, want) {
			t.Errorf("%s: %v", o.name, flowtest.Compare(sink.Items, want, 0))
		} else if placed, err := o.compareLabels(sink.Labels); err != nil {
			t.Errorf("%s: %v", o.name, err)
		} else if placed > 0 {
			seen["labels"] = true
			seen["labels through a join"] = seen["labels through a join"] || o.joined
			seen["labels through a rate change"] = seen["labels through a rate change"] || o.rate.Num().Cmp(o.rate.Denom()) != 0
		}
	}
	survey(seen, running.Plan(), running.Stats())
}
