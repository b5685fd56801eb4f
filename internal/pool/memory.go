package pool

import (
	"errors"
	"fmt"
	"io"
	"sync"
	"unsafe"

	"github.com/flowrun/flowrun/cl"
	"github.com/flowrun/flowrun/dma"
	"github.com/flowrun/flowrun/internal/hidden"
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
func SegmentOf(v dma.View) *shm.Segment { return *hidden.Of(&v) }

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

// service is a device's queue for mapping and unmapping whole pools.
type service struct {
	mu    sync.Mutex
	queue cl.Queue // made when first needed
}

type serviceKey struct{}

func (s *service) Close() error { return s.queue.Release() }

// serve runs one command on the device's service queue, and waits for it.
func serve(d *dma.Device, command func(cl.Queue) (cl.Event, error)) (err error) {
	s := d.Shared(serviceKey{}, func() io.Closer { return &service{} }).(*service)
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.queue == 0 {
		if s.queue, err = d.Context.NewQueue(d.Handle, 0); err != nil {
			return err
		}
	}
	event, err := command(s.queue)
	if err != nil {
		return err
	}
	return errors.Join(event.Wait(), event.Release())
}

// pin maps all of b for the host.
func pin(d *dma.Device, b *dma.Buffer, flags cl.MapFlags) error {
	return serve(d, func(q cl.Queue) (event cl.Event, err error) {
		b.Bytes, event, err = q.Map(b.Mem, flags, 0, b.Size, nil)
		return event, err
	})
}

func unpin(d *dma.Device, b *dma.Buffer) error {
	return serve(d, func(q cl.Queue) (cl.Event, error) { return q.Unmap(b.Mem, b.Bytes, nil) })
}
