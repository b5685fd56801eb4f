package scheduler

import (
	"testing"

	"github.com/flowrun/flowrun/dma"
	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/internal/block/instance"
	"github.com/flowrun/flowrun/internal/block/port"
)

// What a source has made when it fails is delivered, so its room must not count.
func TestASourceThatCannotBeLentItsRoomHasMadeNothing(t *testing.T) {
	chunks, err := dma.NewPool(dma.PoolConfig{Memory: dma.Host, Size: 8, Depth: 1})
	if err != nil {
		t.Fatal(err)
	}
	out := &writer{chunk: chunks.Get(), size: 1, capacity: 1 << 60, made: 8} // no spare buffer is that large
	source := &hostExecutor{shared: true, chain: &chain{out: []*writer{out}, main: &block{}}}
	source.main.Out = []instance.Port{{State: &port.State[flow.Label]{}}}
	if err := source.lendPorts(); err == nil || out.made != 0 {
		t.Errorf("it has made %d items, with the error %v", out.made, err)
	}
}
