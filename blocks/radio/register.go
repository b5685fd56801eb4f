package radio

import "github.com/flowrun/flowrun/flow"

// Register adds the family's block types to r.
func Register(r *flow.Registry) {
	r.Register("mixer", mixerDoc, func() flow.Block { return &Mixer{} })
	r.Register("fm_demod", fmDemodDoc, func() flow.Block { return &FMDemod{} })
}
