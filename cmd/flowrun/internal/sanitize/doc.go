// Package sanitize turns what Oclgrind, a simulated OpenCL device, reports
// about a run into faults with block, file and line. Oclgrind knows only
// buffers' bounds, so each launch is given buffers of exactly its own size.
package sanitize
