package flow

import (
	"fmt"

	"github.com/flowrun/flowrun/internal/block/params"
	"github.com/flowrun/flowrun/internal/diag/limits"
)

// MaxVectorLength is the most elements in an item.
const MaxVectorLength = limits.VectorLength

// TypeError is an input that is given items of a type it does not take. Where
// Setup returns one, the user is shown the edge and how to convert.
type TypeError struct {
	Input     int
	Want, Got Type
}

func (e *TypeError) Error() string {
	return fmt.Sprintf("an input takes %s, but is given %s", e.Want, e.Got)
}

// RequireFloats refuses a first input that is not f32 or cf32, or frames of those.
func (s *Setup) RequireFloats() error {
	t := s.In[0].Type
	if t.Part() == F32 {
		return nil
	}
	want := F32
	if t.IsComplex() {
		want = CF32
	}
	return &Error{
		Message: fmt.Sprintf("it takes f32 or cf32, but is given %s", t),
		Hint:    fmt.Sprintf("put a block {type: convert, to: %s} before it", want),
	}
}

// RequirePlainFloats is [Setup.RequireFloats] for a block that takes no frames.
func (s *Setup) RequirePlainFloats() error {
	if t := s.In[0].Type; t.Len() > 1 {
		return &Error{
			Message: fmt.Sprintf("it takes plain items, but is given frames of %s", t),
			Hint:    "pick one channel with select_channel, or part the frames with vector_to_stream",
		}
	}
	return s.RequireFloats()
}

// RequireRate returns the first input's rate, without which a parameter means nothing.
func (s *Setup) RequireRate(param string) (float64, error) {
	if rate := s.In[0].Rate; rate > 0 {
		return rate, nil
	}
	return 0, &Error{
		Param: param, Message: param + " needs the stream's rate, which is unknown",
		Hint: "state the rate at the source; a receiver takes it as --set rate=2.4M",
	}
}

// Hertz spells a frequency for a message, as 2.4MHz.
func Hertz(f float64) string { return params.Format(f) + "Hz" }
