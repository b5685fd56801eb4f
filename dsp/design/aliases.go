package design

import (
	"cmp"
	"fmt"
	"github.com/flowrun/flowrun/flow"
	"math"
)

// Decimated checks a design for this rate that is to keep one item in down.
// It refuses a pass band that would fold. A complex band that fits the lower
// rate whole only moves, and centre is the frequency that lands on 0.
func (t Taps) Decimated(rate float64, down int) (centre float64, err error) {
	if !t.IsDesign() || down == 1 {
		return 0, nil
	}
	lower := rate / float64(down)
	// A pulse's band is what its symbols need: they may be sampled once each.
	edge := max(t.Lowpass, t.Bandpass[1], t.RRC/2, t.Gaussian*min(0.5, cmp.Or(t.BT, usualBT)))
	if t.Highpass != 0 || t.Bandstop[1] != 0 {
		edge = rate / 2
	}
	reach := edge
	if band := t.ComplexBandpass; band[0] != band[1] {
		centre, edge = lower*math.Round((band[0]+band[1])/2/lower), band[1]
		if centre-band[0] > band[1]-centre {
			edge = band[0]
		}
		reach = math.Abs(edge - centre)
	}
	if reach <= lower/2*(1+1e-9) {
		return centre, nil
	}
	hint := "narrow the band, decimate less, or move the band to 0 with a mixer first"
	band := fmt.Sprintf("%s to %s", flow.Hertz(centre-lower/2), flow.Hertz(centre+lower/2))
	return 0, tapsFault(hint, "the pass band reaches %s, which decimating by %d folds: the output holds only %s",
		flow.Hertz(edge), down, band)
}
