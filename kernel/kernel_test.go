package kernel

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/flowrun/flowrun/dma"
	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/internal/testing/programtest"
)

var (
	floats = []flow.Type{flow.F32}
	pairs  = Kernel{Name: "pairs", Args: Args{"gain": float32(2)}, Consume: 2, Produce: 1, History: 3, Source: `
		FLOW_IN pair(FLOW_PARAMS, size_t i) { return FLOW_LOAD(i) + FLOW_LOAD(i + 3); }
		kernel void pairs(FLOW_PARAMS) {
			size_t i = get_global_id(0);
			FLOW_STORE(i, gain * pair(FLOW_ARGS, 2 * i + 1));
		}`}
)

// wantPairs is pairs on a whole stream, from zero state.
func wantPairs(x []float32) (y []float32) {
	x = append(make([]float32, 3), x...)
	for i := 0; 2*i+4 < len(x); i++ {
		y = append(y, 2*(x[2*i+1]+x[2*i+4]))
	}
	return y
}

// stream runs a chain over x as the runtime would, building it again for each
// launch of a few steps. scratch, if not 0, makes it take those in pieces.
func stream[I, O flow.Element](d *programtest.Device, chain []Block, main, scratch int, x []I) (y []O) {
	shape, within := chain[main].Setup.Shape, LimitsOf(d.Device)
	if scratch > 0 {
		within.Scratch = scratch
	}
	padding := (shape.Consume - len(x)%shape.Consume) % shape.Consume
	window := slices.Concat(make([]I, shape.History), x, make([]I, padding))
	all := (len(x) + padding) / shape.Consume
	for at, steps := 0, 1; at < all; at, steps = at+steps, steps+2 {
		steps = min(steps, all-at)
		l, err := buildWithin(d.Device, chain, main, within)
		d.Must(err)
		launch := flow.Launch{
			Queue: d.Queue, Steps: steps, First: uint64(at * shape.Consume), FirstOut: uint64(at * shape.Produce),
			In:  []dma.View{upload(d, window[at*shape.Consume:][:shape.History+steps*shape.Consume], 3)},
			Out: []dma.View{upload(d, make([]O, steps*shape.Produce), 2)},
		}
		if at+steps == all {
			launch.Padding = padding
		}
		d.Must(l.Launch(&launch))
		l.Release()
		y = append(y, flow.Cast[O](d.Download(launch.Out[0]))...)
	}
	d.Must(chain[main].Memory.Close())
	return y
}

func TestKernelTakesItsNeighboursIn(t *testing.T) {
	d, x := programtest.Open(t), ramp[uint8](31)
	var before []float32
	for n, v := range x {
		before = append(before, float32(v)+100+float32(n))
	}
	var want []int64
	for n, v := range wantPairs(append(before, 0)) {
		want = append(want, int64(v)+int64(n%2*5000))
	}
	for _, rereads := range []bool{false, true} {
		k := pairs
		k.Rereads = rereads
		chain := []Block{
			stage("before", "y = x + k + n;", Args{"k": float32(100)}, flow.F32, flow.U8),
			block("pairs", k, flow.Shape{Consume: 2, Produce: 1, History: 5, Pad: true}, floats, floats),
			stage("after", "y = x + k[n % 2];", Args{"k": []float32{0, 5000}}, flow.I64, flow.F32),
		}
		passes, err := arrange(chain, &chain[1], Limits{})
		if err != nil || len(passes) != map[bool]int{false: 1, true: 2}[rereads] {
			t.Errorf("rereads %v: %d kernels, %v", rereads, len(passes), err)
		}
		if got := stream[uint8, int64](d, chain, 1, 16, x); !slices.Equal(got, want) {
			t.Errorf("rereads %v: got %v, want %v", rereads, got, want)
		}
	}
}

func TestKernelsOfAChainKeepTheirHistory(t *testing.T) {
	d, x := programtest.Open(t), ramp[float32](120)
	middle := wantPairs(x)
	for n := range middle {
		middle[n] += float32(n % 7)
	}
	want := wantPairs(middle)
	s := Chain{pairs, Formula{Code: "y = x + n % 7;"}, pairs}
	for _, scratch := range []int{0, 16} {
		chain := []Block{block("twice", s, flow.Shape{Consume: 4, Produce: 1, History: 3}, floats, floats)}
		if got := stream[float32, float32](d, chain, 0, scratch, x); !slices.Equal(got, want) {
			t.Errorf("scratch %d: got %v, want %v", scratch, got, want)
		}
	}
}

func TestKernelViewsAnUnalignedStream(t *testing.T) {
	d, x := programtest.Open(t), ramp[float32](20)
	s := Chain{View(flow.CF32), Formula{Code: "y = x.yx;"}, View(flow.F32)}
	chain := []Block{block("swap", s, flow.Shape{Consume: 2, Produce: 2}, floats, floats)}
	for i, y := range stream[float32, float32](d, chain, 0, 0, x) {
		if y != x[i^1] {
			t.Fatalf("element %d is %v", i, y)
		}
	}
}

func TestKernelPadsWithZerosAfterAFormula(t *testing.T) {
	chain := []Block{
		stage("add", "y = x + 1;", nil, flow.F32, flow.F32),
		block("frames", Chain{}, flow.Shape{Consume: 3, Produce: 3, Pad: true}, floats, floats),
	}
	if got := stream[float32, float32](programtest.Open(t), chain, 1, 0, ramp[float32](4)); !slices.Equal(got, []float32{1, 2, 3, 4, 0, 0}) {
		t.Errorf("got %v", got)
	}
}

func TestKernelStateScratchAndPointers(t *testing.T) {
	x, launches, sum := ramp[float32](25), float32(0), float32(0)
	const source = `
		kernel void stash(FLOW_PARAMS) { FLOW_STORE(get_global_id(0), 0); aside[get_global_id(0)] = FLOW_LOAD(get_global_id(0)); }
		kernel void total(FLOW_PARAMS) { for (uint i = 0; i < FLOW_STEPS; i++) FLOW_STORE(i, (*sum += aside[i]) + 1000 * launches); }`
	args := Args{"aside": Scratch{flow.F32, 1}, "sum": State{flow.F32, 1}, "launches": &launches}
	s := Chain{
		Kernel{Name: "stash", Source: source, Args: args, Prepare: func(*flow.Launch) error { launches++; return nil }},
		Kernel{Name: "total", Source: source, Args: args, Group: 1, Groups: func(int) int { return 1 }},
	}
	chain := []Block{block("total", s, flow.Shape{Consume: 1, Produce: 1}, floats, floats)}
	for i, y := range stream[float32, float32](programtest.Open(t), chain, 0, 8, x) {
		launch := 1
		for launch*launch <= i {
			launch++
		}
		if sum += x[i]; y != sum+1000*float32(launch) {
			t.Fatalf("element %d is %v, after a sum of %v in launch %d", i, y, sum, launch)
		}
	}
}

type crowded struct{ tried *[]int }

func (c crowded) Kernels(within Limits) []Kernel {
	*c.tried = append(*c.tried, within.Group)
	k := identity
	k.Group, k.Groups = within.Group, func(int) int { return 1 }
	return []Kernel{k}
}

func TestGroupsShrinkUntilTheyFit(t *testing.T) {
	d := programtest.Open(t)
	var tried []int
	within := LimitsOf(d.Device)
	within.Group *= 4
	l, err := buildWithin(d.Device, []Block{block("a", crowded{&tried}, flow.Shape{Consume: 1, Produce: 1}, floats, floats)}, 0, within)
	d.Must(err)
	l.Release()
	if len(tried) < 3 || tried[1] != within.Group/2 {
		t.Errorf("it tried groups of %v", tried)
	}
}

func TestAStageThatMisfitsItsBlockIsAFault(t *testing.T) {
	d := programtest.Open(t)
	typed, huge := pairs, pairs
	typed.In = flow.CF32
	huge.Group, huge.Groups = 1<<20, func(int) int { return 1 }
	for want, c := range map[string]struct {
		stage                     Stage
		consume, produce, history int
	}{
		"takes cf32, but is given f32": {typed, 2, 1, 3},
		"no multiple of 2":             {pairs, 3, 1, 3},
		"reads 3 earlier elements":     {pairs, 2, 1, 2},
		"gives 2 elements a step":      {pairs, 4, 1, 3},
		"gives u8, but its output":     {Formula{Code: "y = 1;", Out: flow.U8}, 1, 1, 0},
		"not whole elements of cf32":   {View(flow.CF32), 1, 1, 0},
		"has no Kernel":                {Chain{}, 1, 1, 1},
		"work-groups of 1048576":       {huge, 2, 1, 3},
		`"broken" does not compile on`: {Kernel{Name: "broken", Source: "kernel void broken(FLOW_PARAMS) { nonsense; }"}, 1, 1, 0},
	} {
		shape := flow.Shape{Consume: c.consume, Produce: c.produce, History: c.history}
		_, err := Build(d.Device, []Block{block("bad", c.stage, shape, floats, floats)}, 0)
		var fault *flow.Error
		if !errors.As(err, &fault) || fault.Block != "bad" || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want a fault of bad with %q", err, want)
		}
	}
}
