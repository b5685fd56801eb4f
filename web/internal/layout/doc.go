// Package layout places blocks and edges for the page, from top to bottom, with
// the Go port of Dagre. It knows names and nothing of what they stand for.
package layout
