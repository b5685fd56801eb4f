// Package library loads C libraries at run time, without cgo. It knows nothing
// of what they do.
package library
