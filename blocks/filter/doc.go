// Package filter holds the blocks that filter and resample, and [Taps], which
// designs their coefficients. It owns their meaning, their checks and their
// OpenCL kernels. The mathematics of a design is in dsp/design and the
// host's inner loops are in dsp/fir. It must not know the scheduler.
package filter
