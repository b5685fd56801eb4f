package instance

import (
	"math"

	"github.com/flowrun/flowrun/flow"
)

// RatesDiffer returns two inputs that a block takes in step although
// their rates are known not to fit, or else one number twice. A sink or a
// Variable block may take each input at its own pace.
func RatesDiffer(s *flow.Setup) (i, j int) {
	const rounding = 1e-9
	if s.Variable || len(s.Out) == 0 {
		return 0, 0
	}
	steps := func(input int) float64 { return s.In[input].Rate / float64(s.ConsumeOn(input)) }
	for j := range s.In {
		switch first := steps(i); {
		case first == 0:
			i = j
		case steps(j) != 0 && math.Abs(steps(j)/first-1) > rounding:
			return i, j
		}
	}
	return 0, 0
}
