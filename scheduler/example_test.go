package scheduler_test

import (
	"context"
	"fmt"
	"log"

	"github.com/flowrun/flowrun/blocks/app"
	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/scheduler"
)

type volume struct {
	Level float32 `param:"level,live" doc:"Linear gain."`
}

func (v *volume) Process(dst, src []float32) {
	for i, x := range src {
		dst[i] = x * v.Level
	}
}

func orExit[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

// startVolume runs in -> volume -> out.
func startVolume(ctx context.Context) (*scheduler.Running, *app.Source[float32], *app.Sink[float32]) {
	in, out, g := app.NewSource[float32](48e3), app.NewSink[float32](), &flow.Graph{}
	g.Add("in", in)
	g.Add("volume", flow.Map(&volume{Level: 1}))
	g.Add("out", out)
	g.Chain("in", "volume", "out")
	return orExit(scheduler.Start(ctx, g, scheduler.Options{})), in, out
}

// A change lands on the item asked for, and leaves a label there.
func ExampleRunning_Set() {
	ctx := context.Background()
	running, in, out := startVolume(ctx)
	if err := running.Set("volume", "level", flow.At{Index: 2, Value: 10}); err != nil {
		log.Fatal(err)
	}
	orExit(in.Push(ctx, []float32{1, 2, 3, 4}))
	_ = in.Close()
	var items []float32
	for chunk := range out.All(ctx) {
		items = append(items, chunk.Items...)
		for _, label := range chunk.Labels {
			fmt.Println(label.Index, label.Key, label.Value)
		}
	}
	fmt.Println(items, running.Wait())
	// Output:
	// 2 param map[block:volume param:level value:10]
	// [1 2 30 40] <nil>
}

// Items that are on their way finish the old graph.
func ExampleRunning_Commit() {
	ctx := context.Background()
	running, in, out := startVolume(ctx)
	orExit(in.Push(ctx, []float32{1, 2}))

	g := running.Graph()
	g.Add("negate", flow.Func(func(x float32) float32 { return -x }))
	g.Disconnect("volume", "out")
	g.Chain("volume", "negate", "out")
	if err := running.Commit(g); err != nil {
		log.Fatal(err)
	}

	orExit(in.Push(ctx, []float32{3, 4}))
	_ = in.Close()
	var items []float32
	for chunk := range out.All(ctx) {
		items = append(items, chunk.Items...)
	}
	fmt.Println(items, running.Wait())
	// Output: [1 2 -3 -4] <nil>
}
