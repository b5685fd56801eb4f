package cl

import "unsafe"

// nonBlocking is the blocking argument of every transfer.
const nonBlocking = 0

// MapFlags says what the host will do with mapped memory.
type MapFlags uint64

// The ways to map memory.
const (
	MapRead MapFlags = 1 << iota
	MapWrite
	MapWriteInvalidate // the host overwrites it all, so the driver need not fetch it
)

// Write enqueues a copy of src to dst at a byte offset. Hold src, pinned and
// unchanged, until the event has ended; see "Host memory" in the package's text.
func (q Queue) Write(dst Mem, offset int, src []byte, wait []Event) (Event, error) {
	return q.transfer(clEnqueueWriteBuffer, dst, offset, src, wait, false)
}

// WriteNoEvent is [Queue.Write] without an event. Hold src until a later command
// of an in-order queue has ended.
func (q Queue) WriteNoEvent(dst Mem, offset int, src []byte, wait []Event) error {
	_, err := q.transfer(clEnqueueWriteBuffer, dst, offset, src, wait, true)
	return err
}

// Read enqueues a copy from src at a byte offset that fills dst. Hold dst,
// pinned and untouched, until the event has ended; see "Host memory" in the
// package's text.
func (q Queue) Read(src Mem, offset int, dst []byte, wait []Event) (Event, error) {
	return q.transfer(clEnqueueReadBuffer, src, offset, dst, wait, false)
}

func (q Queue) transfer(fn *function, m Mem, offset int, host []byte, wait []Event, noEvent bool) (Event, error) {
	// Here and below: a negative number wraps round in a driver's bounds check.
	if offset < 0 {
		return 0, fn.check(InvalidValue)
	}
	f := newFrame()
	f.noEvent = noEvent
	return f.enqueue(fn, wait,
		uintptr(q), uintptr(m), nonBlocking, uintptr(offset), uintptr(len(host)), array(f, host))
}

// Copy enqueues a copy of size bytes between buffers, or between two parts of
// one that do not overlap.
func (q Queue) Copy(dst Mem, dstOffset int, src Mem, srcOffset, size int, wait []Event) (Event, error) {
	if min(dstOffset, srcOffset, size) < 0 {
		return 0, clEnqueueCopyBuffer.check(InvalidValue)
	}
	return newFrame().enqueue(clEnqueueCopyBuffer, wait,
		uintptr(q), uintptr(src), uintptr(dst), uintptr(srcOffset), uintptr(dstOffset), uintptr(size))
}

// Fill enqueues filling size bytes of dst with a pattern. The pattern's length
// is a power of two up to 128, and divides offset and size.
func (q Queue) Fill(dst Mem, offset, size int, pattern []byte, wait []Event) (Event, error) {
	if min(offset, size) < 0 {
		return 0, clEnqueueFillBuffer.check(InvalidValue)
	}
	f := newFrame()
	return f.enqueue(clEnqueueFillBuffer, wait,
		uintptr(q), uintptr(dst), f.copied(pattern), uintptr(len(pattern)), uintptr(offset), uintptr(size))
}

// Map enqueues mapping size bytes of a buffer into the host's memory. The slice
// may be used from the event's completion until [Queue.Unmap].
func (q Queue) Map(m Mem, flags MapFlags, offset, size int, wait []Event) ([]byte, Event, error) {
	if min(offset, size) < 0 {
		return nil, 0, clEnqueueMapBuffer.check(InvalidValue)
	}
	start, event, err := newFrame().enqueueMap(clEnqueueMapBuffer, wait,
		uintptr(q), uintptr(m), nonBlocking, uintptr(flags), uintptr(offset), uintptr(size))
	if err != nil {
		return nil, 0, err
	}
	return unsafe.Slice(start, size), event, nil
}

// Unmap enqueues the end of a mapping. mapped starts where the slice from
// [Queue.Map] or [Queue.MapImage] did; its length does not matter.
func (q Queue) Unmap(m Mem, mapped []byte, wait []Event) (Event, error) {
	f := newFrame()
	return f.enqueue(clEnqueueUnmapMemObject, wait, uintptr(q), uintptr(m), pointer(f, unsafe.SliceData(mapped)))
}

// MigrateFlags says where memory moves, and whether its content does.
type MigrateFlags uint64

// The ways to migrate memory. Without them it moves to the queue's device.
const (
	MigrateToHost MigrateFlags = 1 << iota
	MigrateContentUndefined
)

// Migrate enqueues moving memory objects ahead of their use.
func (q Queue) Migrate(objects []Mem, flags MigrateFlags, wait []Event) (Event, error) {
	f := newFrame()
	return f.enqueue(clEnqueueMigrateMemObjects, wait,
		uintptr(q), uintptr(len(objects)), array(f, objects), uintptr(flags))
}
