package scheduler

import (
	"errors"
	"slices"

	"github.com/flowrun/flowrun/dma"
	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/internal/block/instance"
	"github.com/flowrun/flowrun/internal/device/sanitize"
	"github.com/flowrun/flowrun/internal/folding"
	"github.com/flowrun/flowrun/internal/fuse"
)

// build makes the task's launcher, for its blocks as they are now.
func (t *task) build() error {
	if err := t.prepareClips(); err != nil {
		return err
	}
	launcher, err := sanitize.Wrap(t.run.stopped, t.main.Node, t.main.Setup.Reads, func() (flow.Launcher, error) {
		return build(t.device, t.instances(), slices.Index(t.blocks, t.main), t.skews())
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

// skews returns how far each block's stream index is ahead of the launch's.
// They differ where blocks have joined the stream at different times.
func (t *task) skews() (skews []int64) {
	base, baseOut := t.main.position()
	for _, b := range t.blocks {
		at, _ := b.position()
		if skews = append(skews, int64(at-base)); b == t.main && !b.Elementwise() {
			base = baseOut
		}
	}
	return skews
}

// build makes one launcher for a chain of blocks, all element-wise but
// perhaps the main one.
func build(device *dma.Device, chain []*instance.Instance, main int, skews []int64) (flow.Launcher, error) {
	var launcher flow.Launcher
	var err error
	if chain[main].Elementwise() {
		var all []folding.Inline
		if all, err = inlines(chain, skews); err == nil {
			launcher, err = fuse.Build(device, all)
		}
	} else {
		before, errBefore := inlines(chain[:main], skews)
		after, errAfter := inlines(chain[main+1:], skews[main+1:])
		if err = errors.Join(errBefore, errAfter); err == nil {
			launcher, err = chain[main].Build(folding.With(flow.Target{Device: device}, folding.Neighbours{Before: before, After: after}))
		}
	}
	return launcher, blame(chain, main, err)
}

func inlines(chain []*instance.Instance, skews []int64) (list []folding.Inline, err error) {
	for i, b := range chain {
		inline, err := b.Inline()
		if err != nil {
			return nil, err
		}
		inline.Skew = skews[i]
		list = append(list, inline)
	}
	return list, nil
}

func (t *task) launchKernel(steps int) error {
	if t.shape.Variable {
		return t.launchVarying(steps)
	}
	return t.launchSteps(steps)
}

func (t *task) launchSteps(steps int) error {
	l := &t.launch
	l.Queue, l.Steps, l.Padding, l.In, l.Out = t.queue, steps, 0, l.In[:0], l.Out[:0]
	for _, w := range t.out {
		l.Out = append(l.Out, w.view(w.made))
	}
	for _, r := range t.in {
		l.In, l.Padding = append(l.In, r.shown(t.shape.History, r.used)), max(l.Padding, r.padding)
	}
	l.First, l.FirstOut = t.main.position()
	t.launched++
	err := t.queue.Sign(t.plan, t.launched <= exactLaunches)
	if err == nil {
		err = t.main.Launch(t.launcher, l)
	}
	return t.unmade(err)
}
