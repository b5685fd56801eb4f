package cl

import "errors"

// ErrNoLoader is wrapped by the error of any call made where the system has no
// OpenCL library.
var ErrNoLoader = errors.New("no OpenCL loader")

// Error is an OpenCL call that failed.
type Error struct {
	Call string // the C function, such as "clCreateBuffer"
	Code Status
}

// Error names the call and the code.
func (e *Error) Error() string { return e.Call + ": " + e.Code.String() }

// Unwrap returns the code.
func (e *Error) Unwrap() error { return e.Code }

// BuildError is a program that failed to compile or link.
type BuildError struct {
	Log string // the compiler's messages
	Err error  // the failed call
}

// Error gives the failed call, then the log.
func (e *BuildError) Error() string {
	if e.Log == "" {
		return e.Err.Error()
	}
	return e.Err.Error() + "\n" + e.Log
}

// Unwrap returns the failed call.
func (e *BuildError) Unwrap() error { return e.Err }

// check turns a status into an error.
func (fn *function) check(code Status) error {
	if code == Success {
		return nil
	}
	return &Error{Call: fn.name, Code: code}
}
