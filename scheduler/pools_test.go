package scheduler_test

import (
	"testing"

	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/scheduler"
)

// With small chunks one worker runs the Go code and the kernels, whose chunks
// are of one size but must not be traded.
func TestHostAndDeviceChunksStayApartOnOneWorker(t *testing.T) {
	onDevice(t, func(t *testing.T, options scheduler.Options) {
		want, out := ramp(4099), &sink{}
		blocks := []flow.Block{&source{Items: want}}
		for range 6 {
			b := newStir(1, 1, 1, 0)
			b.Cost = 0.01 // too little for a thread of its own
			blocks, want = append(blocks, b), b.reference(want)
		}
		g := line(append(blocks, out)...)
		for _, node := range g.Nodes[4:7] {
			node.Device = "cpu"
		}
		options.Chunk = 64
		run(t, g, options)
		same(t, "output", out.Items, want)
	})
}
