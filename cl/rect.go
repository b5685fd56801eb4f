package cl

import "fmt"

// Pitch is the bytes from one row, and from one slice, to the next. Zero means
// that they follow each other without a gap.
type Pitch struct {
	Row, Slice int
}

// Layout places a box in linear memory.
type Layout struct {
	Origin [3]int // bytes into the row, then rows, then slices
	Pitch  Pitch
}

// end returns the offset just past a box of size bytes, rows and slices, and
// false if the box makes no sense. A float64 cannot overflow here, and is exact
// far beyond the size of any memory.
func (l Layout) end(size [3]int) (float64, bool) {
	if min(l.Origin[0], l.Origin[1], l.Origin[2], l.Pitch.Row, l.Pitch.Slice) < 0 || min(size[0], size[1], size[2]) < 1 {
		return 0, false
	}
	row, slice := float64(l.Pitch.Row), float64(l.Pitch.Slice)
	if row == 0 {
		row = float64(size[0])
	}
	if slice == 0 {
		slice = row * float64(size[1])
	}
	last := func(i int) float64 { return float64(l.Origin[i]) + float64(size[i]-1) }
	end := last(2)*slice + last(1)*row + last(0) + 1
	return end, end < 1<<53
}

// within checks that a box lies in host. The driver cannot: it gets a pointer only.
func (l Layout) within(fn *function, size [3]int, host []byte) error {
	end, ok := l.end(size)
	if !ok {
		return fn.check(InvalidValue)
	}
	if end > float64(len(host)) {
		return fmt.Errorf("%w: the region needs %.0f bytes, but the slice has %d", fn.check(InvalidValue), end, len(host))
	}
	return nil
}

// WriteRect enqueues a copy of a box from src to dst. size is its bytes in a
// row, its rows and its slices, each at least 1. Hold src as for [Queue.Write].
func (q Queue) WriteRect(dst Mem, dstAt Layout, src []byte, srcAt Layout, size [3]int, wait []Event) (Event, error) {
	return q.transferRect(clEnqueueWriteBufferRect, dst, dstAt, src, srcAt, size, wait)
}

// ReadRect enqueues a copy of a box from src to dst. size is as for
// [Queue.WriteRect]. Hold dst as for [Queue.Read].
func (q Queue) ReadRect(src Mem, srcAt Layout, dst []byte, dstAt Layout, size [3]int, wait []Event) (Event, error) {
	return q.transferRect(clEnqueueReadBufferRect, src, srcAt, dst, dstAt, size, wait)
}

func (q Queue) transferRect(fn *function, m Mem, at Layout, host []byte, hostAt Layout, size [3]int, wait []Event) (Event, error) {
	if _, ok := at.end(size); !ok {
		return 0, fn.check(InvalidValue)
	}
	if err := hostAt.within(fn, size, host); err != nil {
		return 0, err
	}
	f := newFrame()
	return f.enqueue(fn, wait, uintptr(q), uintptr(m), nonBlocking,
		f.triple(0, at.Origin), f.triple(1, hostAt.Origin), f.triple(2, size),
		uintptr(at.Pitch.Row), uintptr(at.Pitch.Slice), uintptr(hostAt.Pitch.Row), uintptr(hostAt.Pitch.Slice),
		array(f, host))
}

// CopyRect enqueues a copy of a box between buffers. size is as for [Queue.WriteRect].
func (q Queue) CopyRect(dst Mem, dstAt Layout, src Mem, srcAt Layout, size [3]int, wait []Event) (Event, error) {
	_, dstOK := dstAt.end(size)
	_, srcOK := srcAt.end(size)
	if !dstOK || !srcOK {
		return 0, clEnqueueCopyBufferRect.check(InvalidValue)
	}
	f := newFrame()
	return f.enqueue(clEnqueueCopyBufferRect, wait, uintptr(q), uintptr(src), uintptr(dst),
		f.triple(0, srcAt.Origin), f.triple(1, dstAt.Origin), f.triple(2, size),
		uintptr(srcAt.Pitch.Row), uintptr(srcAt.Pitch.Slice), uintptr(dstAt.Pitch.Row), uintptr(dstAt.Pitch.Slice))
}
