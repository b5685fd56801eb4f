package plan_test

import (
	"strings"
	"testing"

	"github.com/flowrun/flowrun/dma"
	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/internal/plan"
)

// Each graph has one more sink, on the block that is named.
func TestADiscreteGPUNeverMapsAChunkTwice(t *testing.T) {
	gate := func() flow.Block { return host(flow.Shape{Gate: true}) }
	for name, c := range map[string]struct {
		blocks          []flow.Block
		tapped          string
		device          dma.Description
		maps, downloads int
	}{
		"two readers past a gate":    {[]flow.Block{source(0, 0), own(), gate(), sink()}, "c", gpu, 1, 0},
		"on both sides of a gate":    {[]flow.Block{source(0, 0), own(), gate(), sink()}, "b", gpu, 1, 1},
		"what the host wrote":        {[]flow.Block{source(0, 0), own(), sink()}, "a", gpu, 1, 1},
		"shared memory, and a gate":  {[]flow.Block{source(0, 0), own(), gate(), sink()}, "b", cpu, 2, 0},
		"shared memory, host-filled": {[]flow.Block{source(0, 0), own(), sink()}, "a", cpu, 2, 0},
	} {
		g, config := line(c.blocks...), with(c.device)
		g.Add("tap", sink())
		g.Chain(c.tapped, "tap")
		config.Transfer = "mapped"
		if got := outline(mustPlan(t, g, config)); strings.Count(got, "map") != c.maps || strings.Count(got, "download") != c.downloads {
			t.Errorf("%s: the plan is %q, want %d maps and %d downloads", name, got, c.maps, c.downloads)
		}
	}
}

func TestAShrunkChunkIsStillMappedInOnePiece(t *testing.T) {
	config := with(gpu)
	config.Transfer = "mapped"
	p := mustPlan(t, line(source(0, 0), &builder{ports(1, 1, flow.Shape{Produce: 5000})}, sink()), config)
	for p.Shrink(p.Devices[0]) {
	}
	mapping := p.Edges[1].Transfers[0]
	if chunk, shown := mapping.In[0].From.Chunk, mapping.Out[0].Chunk; mapping.Kind != plan.Map || shown < chunk {
		t.Errorf("a %s shows %d of a chunk's %d items", mapping.Kind, shown, chunk)
	}
}
