package radio

import (
	"fmt"

	"github.com/flowrun/flowrun/flow"
)

// rateFor returns the first input's rate, without which param means nothing.
func rateFor(s *flow.Setup, param string) (float64, error) {
	if rate := s.In[0].Rate; rate > 0 {
		return rate, nil
	}
	return 0, &flow.Error{Param: param, Message: param + " needs the stream's rate, which is unknown", Hint: "state the rate at the source; a receiver takes it as --set rate=2.4M"}
}

// partsOf returns the floats in an element of f32 or cf32, and refuses any other.
func partsOf(t flow.Type) (int, error) {
	switch t.Elem() {
	case flow.F32:
		return 1, nil
	case flow.CF32:
		return 2, nil
	}
	want := flow.F32
	if t.IsComplex() {
		want = flow.CF32
	}
	return 0, &flow.Error{
		Message: fmt.Sprintf("it takes f32 or cf32, but is given %s", t),
		Hint:    fmt.Sprintf("put a block {type: convert, to: %s} before it", want),
	}
}

// plainPartsOf is partsOf for a block that takes no frames.
func plainPartsOf(t flow.Type) (int, error) {
	if t.Len() > 1 {
		return 0, &flow.Error{Message: fmt.Sprintf("it takes plain items, but is given %s", t), Hint: "pick one channel with select_channel"}
	}
	return partsOf(t)
}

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
