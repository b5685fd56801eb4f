// Package compose flattens the composite blocks of a graph. It knows nothing
// of item types, devices' abilities or topology files.
package compose
