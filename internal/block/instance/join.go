package instance

import "math"

// RatesDiffer returns two inputs that the block takes in step although
// their rates are known not to fit, or else one number twice. A sink or a
// Variable block may take each input at its own pace.
func (b *Instance) RatesDiffer() (i, j int) {
	const rounding = 1e-9
	if b.Setup.Variable || len(b.Out) == 0 {
		return 0, 0
	}
	steps := func(input int) float64 { return b.Setup.In[input].Rate / float64(b.Setup.ConsumeOn(input)) }
	for j := range b.Setup.In {
		switch first := steps(i); {
		case first == 0:
			i = j
		case steps(j) != 0 && math.Abs(steps(j)/first-1) > rounding:
			return i, j
		}
	}
	return 0, 0
}
