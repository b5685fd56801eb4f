// Package examples finds the shipped examples, and writes one out with the
// files that it needs. It knows nothing of block types, or of the command line.
package examples
