// Package programtest gives a test an open device and a queue, for trying a
// launcher without the scheduler. It must not know blocks.
package programtest
