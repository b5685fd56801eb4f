package plan

import (
	"slices"

	"github.com/flowrun/flowrun/dma"
	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/internal/block/instance"
	"github.com/flowrun/flowrun/kernel"
)

// fits reports whether d has every optional feature that the block uses.
func (b *Block) fits(d dma.Description) bool {
	if b.Setup.Gate {
		return true
	}
	if block, ok := instance.As[instance.Demanding](b.Block); ok {
		return block.RunsOn(d)
	}
	return d.Has("cl_khr_fp64") || !b.usesDouble()
}

func (b *Block) usesDouble() bool {
	double := func(s flow.Stream) bool { return s.Type.Part() == flow.F64 }
	if slices.ContainsFunc(slices.Concat(b.Setup.In, b.Setup.Out), double) {
		return true
	}
	stage, _ := b.Stage() // the build reports a failure
	return kernel.UsesDouble(stage)
}

// misfits returns the blocks that d cannot run.
func misfits(blocks []*Block, d dma.Description) []*Block {
	return slices.DeleteFunc(slices.Clone(blocks), func(b *Block) bool { return b.fits(d) })
}
