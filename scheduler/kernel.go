package scheduler

import (
	"slices"

	"github.com/flowrun/flowrun/dma"
	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/internal/block/instance"
	"github.com/flowrun/flowrun/kernel"
)

// build makes the task's launcher, for its blocks as they are now.
func (t *task) build() error {
	if err := t.prepareClips(); err != nil {
		return err
	}
	launcher, err := t.run.options.WrapLauncher(t.main.Node, t.main.Setup.Reads, func() (flow.Launcher, error) {
		return build(t.device, t.instances(), slices.Index(t.blocks, t.main), t.place)
	})
	if err != nil {
		return err
	}
	if t.launcher != nil {
		t.launcher.Release()
	}
	t.launcher, t.launched = launcher, 0
	return nil
}

func (t *task) instances() (chain []*instance.Instance) {
	for _, b := range t.blocks {
		chain = append(chain, &b.Instance)
	}
	return chain
}

// skew returns how far a block's stream index is ahead of the launch's. They
// differ where blocks have joined the stream at different times.
func (t *task) skew(i int) int64 {
	base, baseOut := t.main.position()
	if i > slices.Index(t.blocks, t.main) {
		base = baseOut
	}
	at, _ := t.blocks[i].position()
	return int64(at - base)
}

// place tells package kernel where one of the task's blocks is in the run.
func (t *task) place(i int, b *kernel.Block) {
	b.Skew = t.skew(i)
	if t.clips != nil {
		b.Clipped = t.clips.device.Slice(4*i, 4)
	}
}

// build makes one launcher for a chain of blocks, all element-wise but perhaps
// the main one. place is nil for a launcher that will not run.
func build(device *dma.Device, chain []*instance.Instance, main int, place func(int, *kernel.Block)) (launcher flow.Launcher, err error) {
	if chain[main].Builds() {
		return chain[main].Build(device)
	}
	blocks, names := make([]kernel.Block, len(chain)), make([]string, len(chain))
	for i, b := range chain {
		names[i] = b.Name
		if blocks[i], err = b.Describe(); err != nil {
			return nil, err
		}
		if place != nil {
			place(i, &blocks[i])
		}
	}
	defer func() { // a stage is the block's own code
		if value := recover(); value != nil {
			err = instance.Panicked(value)
		}
		err = chain[culprit(names, main, err)].Blame(err)
	}()
	return kernel.Build(device, blocks, main)
}
