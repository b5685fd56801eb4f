package dma

import (
	"fmt"
	"unsafe"

	"github.com/flowrun/flowrun/cl"
	"github.com/flowrun/flowrun/dma/shm"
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

// NewSharedBuffer returns zeroed host memory that another process can map.
// Unlike the Go heap, it must be released.
func NewSharedBuffer(size int) (b Buffer, err error) {
	s, err := shm.New(size)
	if err != nil {
		return b, err
	}
	b.Bytes, b.Size = s.Bytes[:size:size], size
	b.segment = s
	return b, nil
}

// newVisibleBuffer returns device memory that the host can map. If shared is
// set and the driver accepts that, another process can map it too.
func newVisibleBuffer(d *Device, size int, shared bool) (b Buffer, err error) {
	b.Size = size
	if shared {
		s, err := shm.New(size)
		if err != nil {
			return Buffer{}, err
		}
		// All of it: some drivers use memory in place only if it is whole pages.
		if b.Mem, err = d.Context.NewBuffer(cl.MemReadWrite|cl.MemUseHostPtr, len(s.Bytes), unsafe.Pointer(&s.Bytes[0])); err == nil {
			b.segment = s
			return b, nil
		}
		if err := s.Close(); err != nil {
			return Buffer{}, err
		}
	}
	if b.Mem, err = d.Context.NewBuffer(cl.MemReadWrite|cl.MemAllocHostPtr, size, nil); err != nil {
		return Buffer{}, fmt.Errorf("allocate %d bytes on %s: %w", size, d.Name, err)
	}
	return b, nil
}

// pin maps all of b for the host.
func pin(d *Device, b *Buffer, flags cl.MapFlags) error {
	return d.service(func(q cl.Queue) (event cl.Event, err error) {
		b.Bytes, event, err = q.Map(b.Mem, flags, 0, b.Size, nil)
		return event, err
	})
}

func unpin(d *Device, b *Buffer) error {
	return d.service(func(q cl.Queue) (cl.Event, error) { return q.Unmap(b.Mem, b.Bytes, nil) })
}
