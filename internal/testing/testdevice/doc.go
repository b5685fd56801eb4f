// Package testdevice is test support: it chooses the OpenCL device that tests
// run on. It knows nothing of blocks or of the scheduler.
package testdevice
