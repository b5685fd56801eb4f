package filter

import "github.com/flowrun/flowrun/flow"

// Register adds the family's block types to r.
func Register(r *flow.Registry) {
	r.Register("fir", firDoc, func() flow.Block { return &FIR{} })
}
