package filter

import "github.com/flowrun/flowrun/flow"

// Register adds the family's block types to r.
func Register(r *flow.Registry) {
	r.Register("fir", firDoc, func() flow.Block { return &FIR{} })
	r.Register("resample", resampleDoc, func() flow.Block { return &Resample{} })
	r.Register("iir", iirDoc, func() flow.Block { return &IIR{} })
	r.Register("dc_blocker", dcBlockerDoc, func() flow.Block { return &DCBlocker{} })
	r.Register("deemphasis", deemphasisDoc, func() flow.Block { return &Deemphasis{} })
	r.Register("preemphasis", preemphasisDoc, func() flow.Block { return &Preemphasis{} })
	r.Register("moving_average", averageDoc, func() flow.Block { return &MovingAverage{} })
	r.Register("hilbert", hilbertDoc, func() flow.Block { return &Hilbert{} })
	r.Register("correlator", correlatorDoc, func() flow.Block { return &Correlator{} })
}
