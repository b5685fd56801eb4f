package folding

import (
	"github.com/flowrun/flowrun/dma"
	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/internal/hidden"
)

// Sides are the sides of a block on which it takes neighbours in.
type Sides = uint8

// The sides.
const (
	Before Sides = 1 << iota
	After
	Both = Before | After

	clips Sides = 1 << 7 // no side, but it shares their byte
)

// MayClip says, in a block's Setup, that its formula adds to the uint
// flow_clipped how many values it saturates.
func MayClip(s *flow.Setup) { *hidden.Of(s) |= clips }

// Clips reports whether the block has called MayClip.
func Clips(s *flow.Setup) bool { return *hidden.Of(s)&clips != 0 }

// Offer says, in a block's Setup, that its Build honours these [Neighbours].
func Offer(s *flow.Setup, sides Sides) { *hidden.Of(s) = sides }

// Offered reports whether the block takes neighbours in on a side.
func Offered(s *flow.Setup, side Sides) bool { return *hidden.Of(s)&side != 0 }

// Inline is an element-wise block inside another's kernel.
type Inline struct {
	Name    string
	Formula flow.Formula
	In      []flow.Type
	Out     flow.Type
	// Skew is the block's own stream index less the launch's, in items.
	Skew int64
	// Clips is the uint that sums the formula's flow_clipped, if anybody counts.
	Clips dma.View
}

// Neighbours are the blocks that the planner has folded into another. The
// launch's input is that of the first, and its output that of the last.
type Neighbours struct {
	Before, After []Inline
	Clips         dma.View // the block's own
}

// Of returns the neighbours that a block is built with.
func Of(target *flow.Target) Neighbours {
	n, _ := (*hidden.Of(target)).(Neighbours)
	return n
}

// With returns a copy of target that has these neighbours.
func With(target flow.Target, n Neighbours) *flow.Target {
	*hidden.Of(&target) = n
	return &target
}
