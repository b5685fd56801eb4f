// Package backlog holds what a block of variable rate has made but has had no
// room to give yet. It knows nothing of what the bytes mean.
package backlog
