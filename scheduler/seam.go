package scheduler

import "github.com/flowrun/flowrun/dma"

// seam is a reader's private run of items, in the reader's own memory. On a
// device it is only ever touched through the reader's queue, so it needs no events.
type seam struct {
	queue      *dma.Queue // nil on the host
	shared     bool       // a plugin reads it
	size       int        // bytes in an item
	buffer     dma.Buffer
	start, end int64 // the stream indices that it holds, from the buffer's first byte
}

func (s *seam) reset(at int64) { s.start, s.end = at, at }

func (s *seam) view(from, to int64) dma.View {
	return s.buffer.Slice(int(from-s.start)*s.size, int(to-from)*s.size)
}

// from returns the items from an index on.
func (s *seam) from(index int64) dma.View { return s.view(index, s.end) }

// add appends items. Those before needed may be discarded to make room.
func (s *seam) add(items dma.View, needed int64) error {
	n := items.Size / s.size
	if err := s.makeRoom(n, needed); err != nil {
		return err
	}
	s.end += int64(n)
	return s.copy(s.view(s.end-int64(n), s.end), items)
}

// makeRoom keeps the buffer twice the size of its contents, so that moving
// them to its start is rare and never an overlapping copy, which OpenCL forbids.
func (s *seam) makeRoom(n int, needed int64) (err error) {
	if (int(s.end-s.start)+n)*s.size <= s.buffer.Size {
		return nil
	}
	contents, old := s.from(needed), dma.Buffer{}
	if size := 2 * (contents.Size + n*s.size); size > s.buffer.Size {
		larger, err := s.allocate(max(size, s.buffer.Size*3/2))
		if err != nil {
			return err
		}
		old, s.buffer = s.buffer, larger
	}
	s.start = needed
	if contents.Size > 0 {
		err = s.copy(s.from(needed), contents)
	}
	if released := old.Release(); err == nil {
		err = released
	}
	return err
}

func (s *seam) allocate(size int) (dma.Buffer, error) {
	if s.queue != nil {
		return s.queue.Device().NewBuffer(size)
	}
	if s.shared {
		return dma.NewSharedBuffer(size)
	}
	return dma.NewHostBuffer(size), nil
}

func (s *seam) copy(dst, src dma.View) error {
	if s.queue != nil {
		return s.queue.Copy(dst, src)
	}
	copy(dst.Bytes, src.Bytes)
	return nil
}
