package cl

import (
	"fmt"
	"unsafe"

	"github.com/flowrun/flowrun/internal/device/clhook"
)

// The flags of [Context.AllocSVM], where [DeviceInfo.SVM] offers them.
const (
	MemSVMFineGrain MemFlags = 1 << 10 // the host needs no mapping
	MemSVMAtomics   MemFlags = 1 << 11 // atomics work between host and device
)

// AllocSVM allocates shared virtual memory, which has the same address on the
// host and in kernels. Without [MemSVMFineGrain], the host may touch it only
// between [Queue.MapSVM] and [Queue.UnmapSVM]. An alignment of 0 suits every
// OpenCL type. The other SVM calls take this slice or parts of it, and must not
// be made on a device without SVM.
func (c Context) AllocSVM(flags MemFlags, size, alignment int) ([]byte, error) {
	if err := featureSVM.in(c); err != nil {
		return nil, err
	}
	f := newFrame()
	defer f.free()
	address, err := f.invoke(clSVMAlloc, uintptr(c), uintptr(flags), uintptr(size), uintptr(alignment))
	if err != nil {
		return nil, err
	}
	if address == 0 {
		// The call has no status to tell the causes apart.
		return nil, fmt.Errorf("%w: no room for %d bytes, or the device does not offer flags %#x or alignment %d",
			clSVMAlloc.check(MemObjectAllocationFailure), size, uint64(flags), alignment)
	}
	clhook.Count(clhook.SVM, 1)
	return unsafe.Slice(foreign(address), size), nil
}

// FreeSVM frees what [Context.AllocSVM] returned, at once: wait first for the
// commands that use it.
func (c Context) FreeSVM(memory []byte) error {
	if memory == nil {
		return nil
	}
	f := newFrame()
	defer f.free()
	_, err := f.invoke(clSVMFree, uintptr(c), pointer(f, unsafe.SliceData(memory)))
	if err == nil {
		clhook.Count(clhook.SVM, -1)
	}
	return err
}

// SetSVM sets a pointer argument to the start of memory.
func (k Kernel) SetSVM(index int, memory []byte) error {
	f := newFrame()
	defer f.free()
	return f.call(clSetKernelArgSVMPointer, uintptr(k), uintptr(index), array(f, memory))
}

// SetIndirectSVM declares the shared memory that the kernel reaches through
// stored pointers rather than through its arguments.
func (k Kernel) SetIndirectSVM(memories ...[]byte) error {
	f := newFrame()
	defer f.free()
	addresses := make([]uintptr, len(memories))
	for i, memory := range memories {
		addresses[i] = array(f, memory)
	}
	return f.call(clSetKernelExecInfo, uintptr(k), cKernelExecInfoSVMPtrs,
		uintptr(len(addresses))*unsafe.Sizeof(addresses[0]), array(f, addresses))
}

// CopySVM enqueues a copy of src to dst, which is at least as long. Either may
// be host memory, held as for [Queue.Write] and [Queue.Read].
func (q Queue) CopySVM(dst, src []byte, wait []Event) (Event, error) {
	if err := (Layout{}).within(clEnqueueSVMMemcpy, [3]int{len(src), 1, 1}, dst); err != nil {
		return 0, err
	}
	f := newFrame()
	return f.enqueue(clEnqueueSVMMemcpy, wait, uintptr(q), nonBlocking, array(f, dst), array(f, src), uintptr(len(src)))
}

// FillSVM is [Queue.Fill] for shared memory.
func (q Queue) FillSVM(dst, pattern []byte, wait []Event) (Event, error) {
	f := newFrame()
	return f.enqueue(clEnqueueSVMMemFill, wait,
		uintptr(q), array(f, dst), f.copied(pattern), uintptr(len(pattern)), uintptr(len(dst)))
}

// MapSVM enqueues handing shared memory to the host.
func (q Queue) MapSVM(memory []byte, flags MapFlags, wait []Event) (Event, error) {
	f := newFrame()
	return f.enqueue(clEnqueueSVMMap, wait, uintptr(q), nonBlocking, uintptr(flags), array(f, memory), uintptr(len(memory)))
}

// UnmapSVM enqueues handing back what [Queue.MapSVM] mapped.
func (q Queue) UnmapSVM(memory []byte, wait []Event) (Event, error) {
	f := newFrame()
	return f.enqueue(clEnqueueSVMUnmap, wait, uintptr(q), array(f, memory))
}
