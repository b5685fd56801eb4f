// Package devicebench measures one OpenCL device with no runtime above it:
// set-up, launches, transfers, overlap and the profiling timer. It must not
// know how the figures are shown.
package devicebench
