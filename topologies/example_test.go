package topologies_test

import (
	"context"
	"fmt"
	"log"

	"github.com/flowrun/flowrun/blocks"
	"github.com/flowrun/flowrun/blocks/app"
	"github.com/flowrun/flowrun/scheduler"
	"github.com/flowrun/flowrun/topologies"
)

// A program takes the place of a topology's own source and sink.
func ExampleParse() {
	const text = `
vars: {gain: 1}
blocks:
  in:    {type: file_source, path: capture.cf32}
  scale: {type: multiply_const, value: "${gain}"}
  power: {type: power}
  out:   {type: file_sink, path: power.f32}
connect:
  - in -> scale -> power -> out
`
	g, err := topologies.Parse("power.yaml", []byte(text), topologies.Options{Registry: blocks.Registry(), Vars: map[string]string{"gain": "2"}})
	if err != nil {
		log.Fatal(err)
	}
	in, out := app.NewSource[complex64](1e6), app.NewSink[float32]()
	g.Replace("in", in)
	g.Replace("out", out)

	ctx := context.Background()
	running, err := scheduler.Start(ctx, g, scheduler.Options{Device: "cpu"})
	if err != nil {
		log.Fatal(err)
	}
	go func() {
		defer in.Close()
		_, _ = in.Push(ctx, []complex64{1, 1i, 3 + 4i}) // Wait tells why, if it fails
	}()
	for chunk := range out.All(ctx) {
		fmt.Println(chunk.Items)
	}
	fmt.Println(running.Wait(), running.Stats().Blocks["power"].ItemsOut)
	// Output:
	// [4 4 100]
	// <nil> 3
}
