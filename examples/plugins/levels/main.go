// Command levels is a plugin with three blocks: one in Go, a formula and a
// kernel. levels.yaml says how to run it.
package main

import (
	_ "embed"

	"github.com/flowrun/flowrun/blocks/opencl"
	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/plugins"
)

func main() { plugins.Serve(register) }

func register(r *flow.Registry) {
	r.Register("rising_edges", "Gives the index of each item that rises above a level.", func() flow.Block { return &RisingEdges{} })
	r.Register("floor_at", "Raises the items that are below a level to it.", func() flow.Block { return flow.Map(&Floor{}) })
	r.Register("peak_of", "Gives the largest of each group of items, in a kernel.", func() flow.Block { return &Peak{} })
}

// RisingEdges has a rate that depends on its data.
type RisingEdges struct {
	In    flow.In[float32]
	Out   flow.Out[uint64]
	Level float32 `param:"level,live" default:"0.5" doc:"The threshold."`
}

// Setup asks for the item before the new ones.
func (e *RisingEdges) Setup(s *flow.Setup) error {
	s.Variable, s.History = true, 1
	return nil
}

// Work goes on until it runs out of items or of room.
func (e *RisingEdges) Work(*flow.Env) error {
	in, out := e.In.Items(), e.Out.Items()
	used, made := 0, 0
	for ; used < e.In.Len() && made < len(out); used++ {
		if in[used] <= e.Level && in[used+1] > e.Level {
			out[made] = e.In.Index() + uint64(used)
			made++
		}
	}
	e.In.Consume(used)
	e.Out.Produce(made)
	return nil
}

// Floor runs in the plugin, or on a device, fused with its neighbours.
type Floor struct {
	Level float32 `param:"level,live" doc:"The lowest value."`
}

// Process is the block in Go.
func (f *Floor) Process(dst, src []float32) {
	for i, x := range src {
		dst[i] = max(x, f.Level)
	}
}

// Formula is the same in OpenCL C.
func (f *Floor) Formula() flow.Formula {
	return flow.Formula{Code: "y = fmax(x, level);", Args: map[string]any{"level": f.Level}}
}

//go:embed peak.cl
var peakSource string

// Peak is a kernel with a parameter of its own.
type Peak struct {
	opencl.Kernel
	Items int `param:"items" default:"4" min:"1" doc:"Items in a group."`
}

// Init fills in the kernel.
func (p *Peak) Init() error {
	p.Code, p.Consume, p.Args = peakSource, p.Items, map[string]any{"items": p.Items}
	return p.Kernel.Init()
}
