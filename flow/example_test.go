package flow_test

import (
	"context"
	"fmt"
	"log"

	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/flow/flowtest"
	"github.com/flowrun/flowrun/scheduler"
)

// Gain multiplies a stream by a constant.
type Gain struct {
	Factor float32 `param:"factor,live" default:"1" doc:"Linear gain."`
}

func (g *Gain) Process(dst, src []float32) {
	for i, x := range src {
		dst[i] = x * g.Factor
	}
}

// A Process method is all that a block needs.
func ExampleMap() {
	in, gain, out := &flowtest.Source[float32]{Items: []float32{1, 2, 3}}, flow.Map(&Gain{Factor: 10}), &flowtest.Sink[float32]{}
	g := &flow.Graph{}
	g.Add("in", in)
	g.Add("gain", gain)
	g.Add("out", out)
	flow.Connect(g, &in.Out, &gain.In) // ports of different types would not compile
	flow.Connect(g, &gain.Out, &out.In)
	if _, err := scheduler.Run(context.Background(), g, scheduler.Options{}); err != nil {
		log.Fatal(err)
	}
	fmt.Println(out.Items)
	// Output: [10 20 30]
}

// Cascade is several gains in a row.
type Cascade struct {
	In     flow.In[float32]
	Out    flow.Out[float32]
	Stages int `param:"stages" default:"2" min:"1" doc:"How many times the stream is doubled."`
}

func (c *Cascade) Compose(g *flow.Graph) error {
	chain := []string{"in"}
	for i := range c.Stages {
		chain = append(chain, g.Add(fmt.Sprint("gain", i), flow.Map(&Gain{Factor: 2})).Name)
	}
	g.Chain(append(chain, "out")...)
	return nil
}

func ExampleComposite() {
	out := &flowtest.Sink[float32]{}
	g := &flow.Graph{}
	g.Add("in", &flowtest.Source[float32]{Items: []float32{1, 2, 3}})
	g.Add("cascade", &Cascade{Stages: 3})
	g.Add("out", out)
	g.Chain("in", "cascade", "out")
	stats, err := scheduler.Run(context.Background(), g, scheduler.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(out.Items, stats.Blocks["cascade/gain2"].ItemsOut)
	// Output: [8 16 24] 3
}
