// Package kernels holds a topology and its OpenCL C for each feature of
// opencl_kernel. Run one with, for instance, flowrun examples/kernels/hits.yaml.
// It has no code but the test that runs them all.
package kernels
