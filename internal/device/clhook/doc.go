// Package clhook lets tests watch and disturb the calls that package cl makes:
// it counts live OpenCL objects, makes chosen calls or commands fail, and
// disguises devices.
//
// Its state is process-wide, as the OpenCL loader's is, so tests that use it
// must not run in parallel with other OpenCL tests of the same package. It must
// not know package cl, which imports it.
package clhook
