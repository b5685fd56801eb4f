package cl

import (
	"unsafe"

	"github.com/flowrun/flowrun/internal/device/clhook"
)

// Mem is a buffer, an image or a pipe.
type Mem uintptr

// MemFlags says how memory is allocated and who may use it.
type MemFlags uint64

// The flags of a memory object.
const (
	MemReadWrite     MemFlags = 1 << 0 // kernels read and write it
	MemWriteOnly     MemFlags = 1 << 1 // kernels only write it
	MemReadOnly      MemFlags = 1 << 2 // kernels only read it
	MemUseHostPtr    MemFlags = 1 << 3 // the caller's memory stores it
	MemAllocHostPtr  MemFlags = 1 << 4 // the driver allocates it where the host reaches it
	MemCopyHostPtr   MemFlags = 1 << 5 // it starts as a copy of the caller's memory
	MemHostWriteOnly MemFlags = 1 << 7
	MemHostReadOnly  MemFlags = 1 << 8
	MemHostNoAccess  MemFlags = 1 << 9
)

// MemType is the kind of a memory object.
type MemType uint32

// The kinds of memory object.
const (
	MemBuffer MemType = 0x10F0 + iota
	MemImage2D
	MemImage3D
	MemImage2DArray
	MemImage1D
	MemImage1DArray
	MemImage1DBuffer
	MemPipe
)

// MemInfo describes a memory object.
type MemInfo struct {
	Type       MemType  `cl:"0x1100"`
	Flags      MemFlags `cl:"0x1101"`
	Size       int      `cl:"0x1102,size"` // bytes
	Context    Context  `cl:"0x1106"`
	Parent     Mem      `cl:"0x1107"`      // the buffer that a sub-buffer is part of
	Offset     int      `cl:"0x1108,size"` // a sub-buffer's place in Parent
	MapCount   int      `cl:"0x1104"`
	References int      `cl:"0x1105"`
}

// NewBuffer makes a buffer of size bytes. host is nil unless flags has
// [MemUseHostPtr] or [MemCopyHostPtr]; it then points to at least size bytes.
func (c Context) NewBuffer(flags MemFlags, size int, host unsafe.Pointer) (Mem, error) {
	f := newFrame()
	return create[Mem](f, clhook.Mem, clCreateBuffer, uintptr(c), uintptr(flags), uintptr(size), f.hold(host))
}

// SubBuffer makes a buffer that shares size bytes of m. offset is a multiple of
// [DeviceInfo.BaseAlignment]. Flags of zero take those of m.
func (m Mem) SubBuffer(flags MemFlags, offset, size int) (Mem, error) {
	if offset < 0 || size < 0 {
		return 0, clCreateSubBuffer.check(InvalidValue)
	}
	f := newFrame()
	return create[Mem](f, clhook.Mem, clCreateSubBuffer,
		uintptr(m), uintptr(flags), cBufferCreateTypeRegion, f.triple(0, [3]int{offset, size}))
}

// Info describes the memory object.
func (m Mem) Info() (MemInfo, error) {
	return describe[MemInfo](clGetMemObjectInfo, uintptr(m))
}

// Retain takes one more reference.
func (m Mem) Retain() error { return retain(clhook.Mem, clRetainMemObject, m) }

// Release gives back one reference.
func (m Mem) Release() error { return release(clhook.Mem, clReleaseMemObject, m) }
