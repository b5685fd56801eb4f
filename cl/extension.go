package cl

import (
	"errors"
	"fmt"
)

// ExtensionFunc is a C function that a platform adds to OpenCL.
type ExtensionFunc struct {
	fn *function
}

// ExtensionFunc finds a function of an extension. A driver may hand out one
// that its devices cannot serve, so check [DeviceInfo.Has] too.
func (p Platform) ExtensionFunc(name string) (ExtensionFunc, error) {
	f := newFrame()
	defer f.free()
	address, err := f.invoke(clGetExtensionFunctionAddressForPlatform, uintptr(p), f.text(name))
	if err != nil {
		return ExtensionFunc{}, err
	}
	if address == 0 {
		return ExtensionFunc{}, fmt.Errorf("the platform has no function %q: %w", name, errors.ErrUnsupported)
	}
	fn := &function{name: name}
	fn.address.Store(address)
	return ExtensionFunc{fn}, nil
}

// Call calls the function with up to 14 integers and pointers, and returns its
// result unread; convert a cl_int with Status(result). Write a pointer as
// uintptr(unsafe.Pointer(p)) in the argument list itself, which keeps it valid
// for the call.
//
//go:uintptrescapes
func (e ExtensionFunc) Call(args ...uintptr) (uintptr, error) {
	if e.fn == nil {
		return 0, errors.New("call of an extension function that was not found")
	}
	if len(args) > maxArgs {
		return 0, fmt.Errorf("%s: %d arguments, but the limit is %d", e.fn.name, len(args), maxArgs)
	}
	f := newFrame()
	defer f.free()
	return f.invoke(e.fn, args...)
}
