package program

import (
	"fmt"
	"unsafe"

	"github.com/flowrun/flowrun/cl"
	"github.com/flowrun/flowrun/dma"
	"github.com/flowrun/flowrun/flow"
)

// Args sets a kernel's arguments one after another, without allocating. It
// keeps the first failure, so only [Args.Err] needs checking. A kernel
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
	if err != nil && a.err == nil {
		a.err = fmt.Errorf("kernel argument %d: %w", a.next, err)
	}
	a.next++
}

// Mem sets a global or constant pointer to the start of a buffer.
func (a *Args) Mem(m cl.Mem) { a.done(a.kernel.SetMem(a.next, m)) }

// View sets two arguments: a pointer to v's buffer, and a ulong that says how
// many elements of elementSize bytes precede v there.
func (a *Args) View(v dma.View, elementSize int) {
	a.Mem(v.Mem)
	Value(a, uint64(v.Offset/elementSize))
}

// Bytes sets an argument that is passed by value.
func (a *Args) Bytes(value []byte) { a.done(a.kernel.SetBytes(a.next, value)) }

// Value sets the next argument to v.
func Value[T flow.Element](a *Args, v T) {
	a.Bytes(unsafe.Slice((*byte)(unsafe.Pointer(&v)), unsafe.Sizeof(v)))
}
