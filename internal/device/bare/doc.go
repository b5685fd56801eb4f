// Package bare is OpenCL with no runtime above it, for measuring what a device
// can do. It must not know blocks or the scheduler.
package bare
