package pool

import (
	"fmt"
	"unsafe"

	"github.com/flowrun/flowrun/cl"
	"github.com/flowrun/flowrun/dma"
	"github.com/flowrun/flowrun/internal/hidden"
	"github.com/flowrun/flowrun/internal/service"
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

// SegmentOf returns the shared memory that holds a view, or nil.
func SegmentOf(v dma.View) *shm.Segment { return hidden.Read(v) }

// NewSharedBuffer returns zeroed host memory that another process can map.
// Unlike the Go heap, it must be released.
func NewSharedBuffer(size int) (b dma.Buffer, err error) {
	s, err := shm.New(size)
	if err != nil {
		return b, err
	}
	b.Bytes, b.Size = s.Bytes[:size:size], size
	*hidden.Of(&b) = s
	return b, nil
}

// newVisibleBuffer returns device memory that the host can map. If shared is
// set and the driver accepts that, another process can map it too.
func newVisibleBuffer(d *dma.Device, size int, shared bool) (b dma.Buffer, err error) {
	b.Size = size
	if shared {
		s, err := shm.New(size)
		if err != nil {
			return dma.Buffer{}, err
		}
		// All of it: some drivers use memory in place only if it is whole pages.
		if b.Mem, err = d.Context.NewBuffer(cl.MemReadWrite|cl.MemUseHostPtr, len(s.Bytes), unsafe.Pointer(&s.Bytes[0])); err == nil {
			*hidden.Of(&b) = s
			return b, nil
		}
		if err := s.Close(); err != nil {
			return dma.Buffer{}, err
		}
	}
	if b.Mem, err = d.Context.NewBuffer(cl.MemReadWrite|cl.MemAllocHostPtr, size, nil); err != nil {
		return dma.Buffer{}, fmt.Errorf("allocate %d bytes on %s: %w", size, d.Name, err)
	}
	return b, nil
}

func serviceOf(d *dma.Device) *service.Queue { return service.Of(d.Shared, d.Context, d.Handle) }

// pin maps all of b for the host.
func pin(d *dma.Device, b *dma.Buffer, flags cl.MapFlags) error {
	return serviceOf(d).Run(func(q cl.Queue) (event cl.Event, err error) {
		b.Bytes, event, err = q.Map(b.Mem, flags, 0, b.Size, nil)
		return event, err
	})
}

func unpin(d *dma.Device, b *dma.Buffer) error {
	return serviceOf(d).Run(func(q cl.Queue) (cl.Event, error) { return q.Unmap(b.Mem, b.Bytes, nil) })
}
