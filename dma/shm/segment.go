package shm

import (
	"os"
	"sync/atomic"
	"unsafe"
)

// Segment is shared memory, mapped into this process.
type Segment struct {
	Bytes []byte

	file   *os.File // nil where another process made it
	closed atomic.Bool
}

// Offset returns where part starts in the segment, which must hold it.
func (s *Segment) Offset(part []byte) int {
	return int(uintptr(unsafe.Pointer(unsafe.SliceData(part))) - uintptr(unsafe.Pointer(unsafe.SliceData(s.Bytes))))
}

// Closed reports whether the segment is gone. Any goroutine may ask.
func (s *Segment) Closed() bool { return s.closed.Load() }

// Close unmaps the segment, which may be nil.
func (s *Segment) Close() error {
	if s == nil || s.closed.Swap(true) {
		return nil
	}
	if s.file != nil {
		defer s.file.Close()
	}
	return unmap(s.Bytes)
}
