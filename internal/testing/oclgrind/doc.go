// Package oclgrind runs a package's own tests again on Oclgrind, a simulated
// OpenCL device that reports invalid accesses and data races. It must not
// know what the tests are about.
//
//	func TestCleanUnderOclgrind(t *testing.T) { oclgrind.Rerun(t, "^TestKernel") }
package oclgrind
