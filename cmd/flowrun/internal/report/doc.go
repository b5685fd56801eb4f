// Package report describes an FIR filter to people, in words and as a picture.
// It must not know how the taps were made, nor the command line.
package report
