package dma

import (
	"errors"
	"fmt"
	"unsafe"

	"github.com/flowrun/flowrun/cl"
	"github.com/flowrun/flowrun/internal/shm"
)

// Memory is a kind of memory.
type Memory string

// The kinds of memory.
const (
	Host     Memory = "host"   // the Go heap
	Pinned   Memory = "pinned" // host memory that a device transfers at full rate
	Mapped   Memory = "mapped" // one allocation that host and device take turns on
	OnDevice Memory = "device" // the device's own
	Shared   Memory = "shared" // host memory that a plugin's process maps too
)

// View is a range of memory. The host sees it as Bytes and a device as Size
// bytes at Offset in Mem; which of the two is valid depends on its owner.
type View struct {
	Bytes        []byte
	Mem          cl.Mem
	Offset, Size int

	segment // holds Bytes, if they are in shared memory
}

type segment = shm.Handle

// Slice returns size bytes of v, from offset.
func (v View) Slice(offset, size int) View {
	if v.Bytes != nil {
		v.Bytes = v.Bytes[offset : offset+size : offset+size]
	}
	v.Offset, v.Size = v.Offset+offset, size
	return v
}

// Buffer is one allocation outside any pool.
type Buffer struct{ View }

const cacheLine = 64

// NewHostBuffer returns zeroed memory that starts on a cache line.
func NewHostBuffer(size int) Buffer {
	bytes := make([]byte, size+cacheLine)
	skip := int(-uintptr(unsafe.Pointer(&bytes[0])) % cacheLine)
	return Buffer{View{Bytes: bytes[skip : skip+size : skip+size], Size: size}}
}

// NewSharedBuffer returns zeroed host memory that another process can map.
// Unlike the Go heap, it must be released.
func NewSharedBuffer(size int) (Buffer, error) {
	s, err := shm.New(size)
	if err != nil {
		return Buffer{}, err
	}
	return Buffer{View{Bytes: s.Bytes[:size:size], Size: size, segment: shm.Hold(s)}}, nil
}

// allocateVisible returns device memory that the host can map. If shared is
// set and the driver accepts that, another process can map it too.
func (d *Device) allocateVisible(size int, shared bool) (Buffer, error) {
	if shared {
		s, err := shm.New(size)
		if err != nil {
			return Buffer{}, err
		}
		// All of it: some drivers use memory in place only if it is whole pages.
		if b, err := d.allocate(len(s.Bytes), cl.MemUseHostPtr, unsafe.Pointer(&s.Bytes[0])); err == nil {
			b.Size, b.segment = size, shm.Hold(s)
			return b, nil
		}
		if err := s.Close(); err != nil {
			return Buffer{}, err
		}
	}
	return d.allocate(size, cl.MemAllocHostPtr, nil)
}

// NewBuffer returns device memory with undefined contents.
func (d *Device) NewBuffer(size int) (Buffer, error) { return d.allocate(size, 0, nil) }

// NewBufferOf returns device memory that holds a copy of data.
func (d *Device) NewBufferOf(data []byte) (Buffer, error) {
	return d.allocate(len(data), cl.MemCopyHostPtr, unsafe.Pointer(unsafe.SliceData(data)))
}

func (d *Device) allocate(size int, flags cl.MemFlags, host unsafe.Pointer) (Buffer, error) {
	mem, err := d.Context.NewBuffer(cl.MemReadWrite|flags, size, host)
	if err != nil {
		return Buffer{}, fmt.Errorf("allocate %d bytes on %s: %w", size, d.Name, err)
	}
	return Buffer{View{Mem: mem, Size: size}}, nil
}

// Release frees the buffer once the commands already queued are done with it.
// The zero Buffer may be released.
func (b *Buffer) Release() error {
	mem, shared := b.Mem, shm.Of(b.View)
	*b = Buffer{}
	return errors.Join(mem.Release(), shared.Close())
}
