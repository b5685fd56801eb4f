package cl

import "github.com/flowrun/flowrun/internal/device/clhook"

// Context holds the queues, memory and programs of some devices of one platform.
type Context uintptr

// ContextInfo describes a context.
type ContextInfo struct {
	Devices    []Device `cl:"0x1081"`
	References int      `cl:"0x1080"`
}

// NewContext makes a context for one or more devices of one platform.
func NewContext(devices ...Device) (Context, error) {
	if len(devices) == 0 {
		return 0, clCreateContext.check(InvalidValue)
	}
	q := ask(clGetDeviceInfo, uintptr(devices[0]))
	properties := []uintptr{cContextPlatform, scalar[uintptr](&q, cDevicePlatform), 0}
	if q.err != nil {
		return 0, q.err
	}
	f := newFrame()
	return create[Context](f, clhook.Context, clCreateContext,
		array(f, properties), uintptr(len(devices)), array(f, devices), 0, 0)
}

// Info describes the context.
func (c Context) Info() (ContextInfo, error) {
	return describe[ContextInfo](clGetContextInfo, uintptr(c))
}

// Retain takes one more reference.
func (c Context) Retain() error { return retain(clhook.Context, clRetainContext, c) }

// Release gives back one reference.
func (c Context) Release() error { return release(clhook.Context, clReleaseContext, c) }
