// Package params reads a block's parameter descriptions from its struct tags
// and sets the fields from loosely typed values. It knows nothing of streams,
// nor of the file that the values came from.
//
// A value is a string (a scalar as the user typed it), a []any, a
// map[string]any, or any Go value of a fitting kind.
package params
