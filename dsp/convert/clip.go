package convert

import (
	"bytes"
	"fmt"
	"math"

	"github.com/flowrun/flowrun/dsp/simd"
	"github.com/flowrun/flowrun/flow"
)

// Clips reports whether a conversion can meet values beyond full scale.
func Clips(to, from flow.Type) bool { return from.IsFloat() && !to.IsFloat() }

// clipLevel is the largest magnitude that does not count as clipped: full
// scale and half a step, or what rounding in float32 may have added to it.
func clipLevel(to flow.Type) float32 {
	return float32(1 + math.Ldexp(1, -min(8*to.Part().Size(), 21)))
}

// ClipCode returns a formula's statement that counts the parts of x, of the
// element type from, which the conversion clips.
func ClipCode(to, from flow.Type, x string) string {
	switch {
	case !Clips(to, from):
		return ""
	case from.IsComplex():
		return ClipCode(to, from.Part(), x+".x") + ClipCode(to, from.Part(), x+".y")
	}
	return fmt.Sprintf("\nflow_clipped += fabs(%s) > %xf;", x, clipLevel(to))
}

// Clipped returns how many real values of src the conversion clips.
func Clipped(to, from flow.Type, src []byte) (count uint64) {
	if !Clips(to, from) {
		return 0
	}
	level := clipLevel(to)
	if from.Part() == flow.F64 {
		return beyond(flow.Cast[float64](src), float64(level))
	}
	// Clipping is rare, and two vector passes rule it out faster than one can count.
	var room [512]float32
	for x := flow.Cast[float32](src); len(x) > 0; {
		clamped := room[:min(len(room), len(x))]
		piece := x[:len(clamped)]
		simd.Clamp(clamped, piece, -level, level)
		if !bytes.Equal(flow.Cast[byte](clamped), flow.Cast[byte](piece)) {
			count += beyond(piece, level)
		}
		x = x[len(piece):]
	}
	return count
}

func beyond[T Float](values []T, level T) (count uint64) {
	for _, x := range values {
		if x*x > level*level {
			count++
		}
	}
	return count
}
