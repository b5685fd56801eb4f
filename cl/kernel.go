package cl

import (
	"unsafe"

	"github.com/flowrun/flowrun/internal/device/clhook"
)

// Kernel is one kernel function and the values of its arguments.
type Kernel uintptr

// Kernel makes a kernel of a built program.
func (p Program) Kernel(name string) (Kernel, error) {
	f := newFrame()
	return create[Kernel](f, clhook.Kernel, clCreateKernel, uintptr(p), f.text(name))
}

// Kernels makes every kernel of a built program. The caller releases each.
func (p Program) Kernels() ([]Kernel, error) {
	kernels, err := list[Kernel](clCreateKernelsInProgram, uintptr(p))
	clhook.Count(clhook.Kernel, len(kernels))
	return kernels, err
}

// SetMem sets a buffer, image or pipe argument. A zero Mem is a null pointer.
func (k Kernel) SetMem(index int, m Mem) error { return k.setHandle(index, uintptr(m)) }

func (k Kernel) setHandle(index int, handle uintptr) error {
	return k.SetBytes(index, unsafe.Slice((*byte)(unsafe.Pointer(&handle)), unsafe.Sizeof(handle)))
}

// SetBytes sets a scalar, vector or struct argument to a copy of value, laid
// out as on the device.
func (k Kernel) SetBytes(index int, value []byte) error {
	f := newFrame()
	defer f.free()
	return f.call(clSetKernelArg, uintptr(k), uintptr(index), uintptr(len(value)), f.copied(value))
}

// SetLocal gives a local argument size bytes in each work-group.
func (k Kernel) SetLocal(index, size int) error {
	if size < 0 {
		return clSetKernelArg.check(InvalidArgSize)
	}
	return call(clSetKernelArg, uintptr(k), uintptr(index), uintptr(size), 0)
}

// Retain takes one more reference.
func (k Kernel) Retain() error { return retain(clhook.Kernel, clRetainKernel, k) }

// Release gives back one reference.
func (k Kernel) Release() error { return release(clhook.Kernel, clReleaseKernel, k) }
