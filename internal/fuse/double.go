package fuse

import (
	"slices"

	"github.com/flowrun/flowrun/flow"
)

// UsesDouble reports whether a formula's code or arguments need double precision.
func UsesDouble(f flow.Formula) bool {
	var types []flow.Type
	for _, value := range f.Args {
		t, _, _ := encode(value)
		types = append(types, t)
	}
	return usesDouble.MatchString(f.Code) || slices.Contains(types, flow.F64) || slices.Contains(types, flow.CF64)
}
