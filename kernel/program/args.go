package program

import (
	"fmt"
	"unsafe"

	"github.com/flowrun/flowrun/cl"
	"github.com/flowrun/flowrun/dma"
)

// Args sets a kernel's arguments one after another, without allocating. After
// a failure it does nothing more, so only [Args.Err] needs checking. A kernel
// keeps its arguments, so those that never change are set once.
type Args struct {
	kernel cl.Kernel
	next   int
	err    error
}

// Args starts setting arguments at the one with index first.
func (k *Kernel) Args(first int) Args { return Args{kernel: k.Kernel, next: first} }

// Err returns the first failure.
func (a *Args) Err() error { return a.err }

func (a *Args) done(err error) {
	if err != nil {
		a.err = fmt.Errorf("kernel argument %d: %w", a.next, err)
	}
	a.next++
}

// Mem sets a global or constant pointer to the start of a buffer.
func (a *Args) Mem(m cl.Mem) {
	if a.err == nil {
		a.done(a.kernel.SetMem(a.next, m))
	}
}

// View sets two arguments: a pointer to v's buffer, and a ulong that says how
// many elements of elementSize bytes precede v there.
func (a *Args) View(v dma.View, elementSize int) {
	a.Mem(v.Mem)
	Value(a, uint64(v.Offset/elementSize))
}

// Local gives a local pointer size bytes in each work-group.
func (a *Args) Local(size int) {
	if a.err == nil {
		a.done(a.kernel.SetLocal(a.next, size))
	}
}

// Bytes sets an argument that is passed by value.
func (a *Args) Bytes(value []byte) {
	if a.err == nil {
		a.done(a.kernel.SetBytes(a.next, value))
	}
}

// Scalar is a Go type that is laid out as an OpenCL one: uint32 as uint,
// complex64 as float2. It leaves out int, whose size varies.
type Scalar interface {
	~int8 | ~uint8 | ~int16 | ~uint16 | ~int32 | ~uint32 | ~int64 | ~uint64 |
		~float32 | ~float64 | ~complex64 | ~complex128
}

// Value sets the next argument to v.
func Value[T Scalar](a *Args, v T) {
	a.Bytes(unsafe.Slice((*byte)(unsafe.Pointer(&v)), unsafe.Sizeof(v)))
}
