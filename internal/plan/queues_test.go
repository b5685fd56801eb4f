package plan_test

import (
	"math"
	"testing"
	"time"

	"github.com/flowrun/flowrun/dma"
	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/internal/plan"
)

func TestQueuesAndDepth(t *testing.T) {
	for name, c := range map[string]struct {
		chunk          int
		pace, sinkCost float64
		latency        time.Duration
		serial         bool
		depth, workers int
	}{
		"large chunks overlap":                {0, 0, 0.1, time.Second, false, 4, 3},
		"a tight bound has fewer in flight":   {0, 0, 0.1, time.Millisecond, false, 2, 3},
		"small chunks take a light sink too":  {1024, 0, 0.1, time.Second, true, 2, 2},
		"but not a heavy one":                 {1024, 0, 100, time.Second, true, 2, 3},
		"nor one that may wait":               {1024, 0, 0, time.Second, true, 2, 3},
		"a slow stream keeps room for delays": {0, 2.4e6, 0, 50 * time.Millisecond, true, 4, 3},
		"a fast live stream overlaps":         {0, 1e9, 0, 50 * time.Millisecond, false, 4, 3},
	} {
		config := with(gpu)
		config.Chunk, config.Latency = c.chunk, c.latency
		p := mustPlan(t, line(source(0, c.pace), own(), &goCode{ports(1, 0, flow.Shape{Cost: c.sinkCost})}), config)
		if r := p.Regions[0]; r.Serial != c.serial || p.Streams[0].Depth != c.depth || p.Workers != c.workers || r.Worker != p.Blocks[1].Task.Worker {
			t.Errorf("%s: serial %v, depth %d, %d workers", name, r.Serial, p.Streams[0].Depth, p.Workers)
		}
	}
}

func TestFiguresSizeTheChunks(t *testing.T) {
	link := func(rates ...float64) (list []plan.Rate) {
		for i, r := range rates {
			list = append(list, plan.Rate{Bytes: 1 << 20 << i, PerSecond: r})
		}
		return list
	}
	for name, c := range map[string]struct {
		figures *plan.Figures
		bytes   int
	}{
		"unknown":       {nil, 8 << 20},
		"a slow bus":    {&plan.Figures{Command: 5e-6, Copy: 1e11, Link: link(3e9, 3.1e9, 3.1e9)}, 2 << 20},
		"a late knee":   {&plan.Figures{Command: 5e-6, Copy: 1e12, Link: link(5e9, 10e9, 15e9, 20e9)}, 16 << 20},
		"slow commands": {&plan.Figures{Command: 50e-6, Copy: 1e12, Link: link(20e9, 20e9)}, 16 << 20},
		"nonsense":      {&plan.Figures{Command: math.NaN(), Link: link(0)}, 8 << 20},
	} {
		config := with(gpu)
		config.Figures = func(dma.Description, bool) *plan.Figures { return c.figures }
		if got := 8 * mustPlan(t, line(source(0, 0), own(), sink()), config).Streams[0].Chunk; got != c.bytes {
			t.Errorf("%s: chunks of %d bytes, want %d", name, got, c.bytes)
		}
	}
}

func TestOnlyALongRunRepaysMeasuring(t *testing.T) {
	for name, c := range map[string]struct {
		source *goCode
		chunk  int
		want   bool
	}{
		"endless": {source(0, 0), 0, true}, "large": {source(1<<30, 0), 0, true}, "small": {source(1<<20, 0), 0, false},
		"paced": {source(0, 1e6), 0, false}, "chunk given": {source(0, 0), 4096, false},
	} {
		config, long := with(gpu), !c.want
		config.Chunk, config.Figures = c.chunk, func(_ dma.Description, l bool) *plan.Figures { long = l; return nil }
		if mustPlan(t, line(c.source, own(), sink()), config); long != c.want {
			t.Errorf("%s: %v", name, long)
		}
	}
}
