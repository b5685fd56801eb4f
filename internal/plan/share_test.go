package plan_test

import (
	"fmt"
	"testing"

	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/internal/block/instance"
)

type plugin struct {
	goCode
	instance.Isolated
}

func TestAPluginSharesOnlyALightThreadAndGetsChunksThatStayInCache(t *testing.T) {
	for _, c := range []struct {
		plugins int
		cost    float64 // of the source and the sink
		want    string
	}{
		{1, 0.1, "1 threads, 256 KiB"},
		{3, 0.1, "1 threads, 256 KiB"},
		{5, 0.1, "1 threads, 1024 KiB"}, // more than there are cores
		{1, 0, "3 threads, 256 KiB"},
		{1, 50, "3 threads, 256 KiB"},
	} {
		in, out := source(0, 0), sink()
		in.shape.Cost, out.shape.Cost = c.cost, c.cost
		blocks := []flow.Block{in}
		for range c.plugins {
			blocks = append(blocks, &plugin{goCode: *host(flow.Shape{Cost: 9})})
		}
		p := mustPlan(t, line(append(blocks, out)...), with())
		for _, s := range p.Streams {
			if got := fmt.Sprintf("%d threads, %d KiB", p.Workers, s.Chunk*s.Type.Size()>>10); got != c.want || s.Inline || s.Batch && s.Writer.Isolated() {
				t.Errorf("%+v: %s; inline %v, batch %v", c, got, s.Inline, s.Batch)
			}
		}
	}
}
