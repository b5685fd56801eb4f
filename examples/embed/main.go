// Embed squares a program's own samples in an OpenCL kernel.
package main

import (
	"context"
	"fmt"
	"log"

	"github.com/flowrun/flowrun/blocks/app"
	"github.com/flowrun/flowrun/blocks/opencl"
	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/scheduler"
)

func main() {
	ctx, g := context.Background(), &flow.Graph{}
	in, out := app.NewSource[float32](48e3), app.NewSink[float32]()
	g.Add("in", in)
	g.Add("square", &opencl.Map{Expr: "x * x"})
	g.Add("out", out)
	g.Chain("in", "square", "out")
	running, err := scheduler.Start(ctx, g, scheduler.Options{})
	if err != nil {
		log.Fatal(err)
	}
	go func() { _, _ = in.Push(ctx, []float32{1, 2, 3}); in.Close() }() // Wait reports a failure
	for chunk := range out.All(ctx) {
		fmt.Println(chunk.Items) // [1 4 9]
	}
	if err := running.Wait(); err != nil {
		log.Fatal(err)
	}
}
