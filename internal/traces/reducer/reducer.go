package reducer

import (
	"context"

	"github.com/flowrun/flowrun/dma"
	"github.com/flowrun/flowrun/flow"
)

// Reducer turns a probe's items into fewer bytes, which the snapshot has in
// their place. It is not run for items on the host, nor for those of another type.
type Reducer struct {
	Type flow.Type
	Size int // of the result, in bytes
	// SkipCPU leaves a CPU device's mapped items alone. They are in the host's
	// memory already, and PoCL holds up every kernel while it compiles one.
	SkipCPU bool
	// Run queues the work. It is called on the goroutine that probes, with a
	// copy of the items and a queue that no stream uses, so it may build and wait.
	Run func(queue *dma.Queue, result, items dma.View) error
}

type key struct{}

// With returns a context whose probes use r.
func With(ctx context.Context, r *Reducer) context.Context { return context.WithValue(ctx, key{}, r) }

// Of returns the context's reducer, or nil.
func Of(ctx context.Context) *Reducer {
	r, _ := ctx.Value(key{}).(*Reducer)
	return r
}
