package instance

import "math"

// RatesDiffer returns two inputs that the block pairs item by item although
// their rates are known to differ, or else one number twice. A sink or a
// Variable block may take each input at its own pace.
func (b *Instance) RatesDiffer() (i, j int) {
	const rounding = 1e-9
	if b.Setup.Variable || len(b.Out) == 0 {
		return 0, 0
	}
	for j, in := range b.Setup.In {
		switch first := b.Setup.In[i].Rate; {
		case first == 0:
			i = j
		case in.Rate != 0 && math.Abs(in.Rate/first-1) > rounding:
			return i, j
		}
	}
	return 0, 0
}
