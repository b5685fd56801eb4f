package convert

import (
	"fmt"
	"math"

	"github.com/flowrun/flowrun/flow"
)

// Clips reports whether a conversion can meet values beyond full scale.
func Clips(to, from flow.Type) bool { return from.IsFloat() && !to.IsFloat() }

// clipLevel is the largest magnitude that does not count as clipped: full
// scale and half a step, or what rounding in float32 may have added to it.
func clipLevel(bits int) float64 { return 1 + math.Ldexp(1, -min(bits, 21)) }

// ClipCode returns a formula's statement that counts the parts of x, of the
// element type from, which the conversion clips.
func ClipCode(to, from flow.Type, x string) string {
	switch {
	case !Clips(to, from):
		return ""
	case from.IsComplex():
		return ClipCode(to, from.Part(), x+".x") + ClipCode(to, from.Part(), x+".y")
	}
	return fmt.Sprintf("\nflow_clipped += fabs(%s) > %xf;", x, clipLevel(8*to.Part().Size()))
}
