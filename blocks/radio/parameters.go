package radio

import (
	"fmt"

	"github.com/flowrun/flowrun/flow"
)

// partsOf returns the floats in an element of the input.
func partsOf(s *flow.Setup) int { return s.In[0].Type.Elem().Size() / flow.F32.Size() }

// takeFrames gives the output as many channels as the input, and returns how many.
func takeFrames(s *flow.Setup) int {
	channels := s.In[0].Type.Len()
	s.Frames, s.Out[0].Type = true, s.Out[0].Type.Vector(channels)
	return channels
}

// bandwidthOf returns a loop's noise bandwidth as a share of the rate at which
// it runs. Zero chooses a hundredth.
func bandwidthOf(bandwidth, rate float64) (float64, error) {
	const usual, widest = 0.01, 0.25
	switch {
	case bandwidth == 0:
		return usual, nil
	case !(bandwidth > 0 && bandwidth <= widest*rate):
		return 0, &flow.Error{
			Param: "bandwidth", Message: fmt.Sprintf("a bandwidth of %g Hz does not suit a loop that runs %g times a second", bandwidth, rate),
			Hint: fmt.Sprintf("use at most %g Hz; %g Hz is usual", widest*rate, usual*rate),
		}
	}
	return bandwidth / rate, nil
}
