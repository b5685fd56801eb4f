package scheduler

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"

	"github.com/flowrun/flowrun/dma"
	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/internal/fuse"
	"github.com/flowrun/flowrun/internal/instance"
)

// block is a user's block in a run: what belongs to it and not to the task
// that it happens to be part of.
type block struct {
	*instance.Instance
	env    flow.Env
	cancel context.CancelFunc
	edges  []*edgeCounters // of its inputs

	read, written  []atomic.Uint64 // items by port, and so each port's stream index
	left, launches atomic.Uint64

	mu       sync.Mutex
	counters map[string]uint64
}

func (r *Running) newBlock(inst *instance.Instance) *block {
	b := &block{Instance: inst, read: make([]atomic.Uint64, len(inst.In)), written: make([]atomic.Uint64, len(inst.Out))}
	b.env = flow.Env{Log: r.options.Logger.With("block", inst.Name), Latency: r.options.Latency, Count: b.count, Spread: alone, Lanes: 1}
	b.env.Context, b.cancel = context.WithCancel(r.stopped)
	return b
}

func (b *block) count(name string, n uint64) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.counters == nil {
		b.counters = map[string]uint64{}
	}
	b.counters[name] += n
}

// position returns the stream indices of the next input and output items.
func (b *block) position() (in, out uint64) {
	if len(b.written) > 0 {
		out = b.written[0].Load()
	}
	if len(b.read) == 0 {
		return out, out
	}
	return b.read[0].Load(), out
}

// build makes one launcher for a chain of blocks, of which all but main are
// element-wise.
func build(device *dma.Device, chain []*block, main *block) (flow.Launcher, error) {
	target := &flow.Target{Device: device}
	side := &target.Before
	base, baseOut := main.position()
	for _, b := range chain {
		if !b.Elementwise() {
			side, base = &target.After, baseOut
			continue
		}
		inline, err := b.Inline()
		if err != nil {
			return nil, err
		}
		at, _ := b.position()
		inline.Skew = int64(at - base)
		*side = append(*side, inline)
	}
	var launcher flow.Launcher
	var err error
	if main.Elementwise() {
		launcher, err = fuse.Build(device, target.Before)
	} else {
		launcher, err = main.Build(target)
	}
	return launcher, blame(chain, main, err)
}

// blame gives err to the block of a chain that it names, or else to main.
func blame(chain []*block, main *block, err error) error {
	if fault := (*flow.Error)(nil); errors.As(err, &fault) {
		for _, b := range chain {
			if b.Name == fault.Block {
				return b.Blame(err)
			}
		}
	}
	return main.Blame(err)
}
