package stream

import (
	"github.com/flowrun/flowrun/dma"
	"github.com/flowrun/flowrun/flow"
)

// RunsOn tells the planner whether d can make the wave. That of a wide integer format is made in doubles.
func (b *SignalSource) RunsOn(d dma.Description) bool {
	return d.Has("cl_khr_fp64") || b.working.Part() != flow.F64 && b.format.Part() != flow.F64
}
