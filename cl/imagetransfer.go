package cl

import (
	"math"
	"unsafe"
)

// Region is a box of an image, in pixels. A dimension that the image lacks has
// origin 0 and size 1. In an array of images, the dimension after the image's
// last counts images.
type Region struct {
	Origin, Size [3]int
}

// valid refuses what would wrap round in a driver's bounds check.
func (r Region) valid() bool {
	for i, size := range r.Size {
		if r.Origin[i] < 0 || size < 1 || max(r.Origin[i], size) > math.MaxInt32 {
			return false
		}
	}
	return true
}

// hostBox returns the bytes, rows and slices that a region takes on the host.
func (m Mem) hostBox(fn *function, r Region) ([3]int, error) {
	if !r.valid() {
		return [3]int{}, fn.check(InvalidValue)
	}
	kind, pixelSize, err := m.pixels()
	if kind == MemImage1DArray {
		// Its images are a slice pitch apart, though the second dimension counts them.
		return [3]int{r.Size[0] * pixelSize, 1, r.Size[1]}, err
	}
	return [3]int{r.Size[0] * pixelSize, r.Size[1], r.Size[2]}, err
}

// WriteImage enqueues a copy of src, laid out by pitch, to a region of dst. Hold
// src as for [Queue.Write].
func (q Queue) WriteImage(dst Mem, r Region, src []byte, pitch Pitch, wait []Event) (Event, error) {
	return q.transferImage(clEnqueueWriteImage, dst, r, src, pitch, wait)
}

// ReadImage enqueues a copy of a region of src to dst, laid out by pitch. Hold
// dst as for [Queue.Read].
func (q Queue) ReadImage(src Mem, r Region, dst []byte, pitch Pitch, wait []Event) (Event, error) {
	return q.transferImage(clEnqueueReadImage, src, r, dst, pitch, wait)
}

func (q Queue) transferImage(fn *function, m Mem, r Region, host []byte, pitch Pitch, wait []Event) (Event, error) {
	box, err := m.hostBox(fn, r)
	if err != nil {
		return 0, err
	}
	if err := (Layout{Pitch: pitch}).within(fn, box, host); err != nil {
		return 0, err
	}
	// Some drivers step through a 1D array by the row pitch, so that must fit too.
	if err := (Layout{Pitch: Pitch{Row: pitch.Row}}).within(fn, [3]int{box[0], r.Size[1], 1}, host); err != nil {
		return 0, err
	}
	f := newFrame()
	return f.enqueue(fn, wait, uintptr(q), uintptr(m), nonBlocking, f.triple(0, r.Origin), f.triple(1, r.Size),
		uintptr(pitch.Row), uintptr(pitch.Slice), array(f, host))
}

// CopyImage enqueues a copy of a region of src to dstOrigin in dst, which has
// the same format.
func (q Queue) CopyImage(dst Mem, dstOrigin [3]int, src Mem, r Region, wait []Event) (Event, error) {
	if !r.valid() || !(Region{dstOrigin, r.Size}).valid() {
		return 0, clEnqueueCopyImage.check(InvalidValue)
	}
	f := newFrame()
	return f.enqueue(clEnqueueCopyImage, wait, uintptr(q), uintptr(src), uintptr(dst),
		f.triple(0, r.Origin), f.triple(1, dstOrigin), f.triple(2, r.Size))
}

// CopyImageToBuffer enqueues a copy of a region of src, without gaps, to dst at
// a byte offset.
func (q Queue) CopyImageToBuffer(dst Mem, dstOffset int, src Mem, r Region, wait []Event) (Event, error) {
	if !r.valid() || dstOffset < 0 {
		return 0, clEnqueueCopyImageToBuffer.check(InvalidValue)
	}
	f := newFrame()
	return f.enqueue(clEnqueueCopyImageToBuffer, wait, uintptr(q), uintptr(src), uintptr(dst),
		f.triple(0, r.Origin), f.triple(1, r.Size), uintptr(dstOffset))
}

// CopyBufferToImage enqueues a copy of pixels without gaps, from src at a byte
// offset, to a region of dst.
func (q Queue) CopyBufferToImage(dst Mem, r Region, src Mem, srcOffset int, wait []Event) (Event, error) {
	if !r.valid() || srcOffset < 0 {
		return 0, clEnqueueCopyBufferToImage.check(InvalidValue)
	}
	f := newFrame()
	return f.enqueue(clEnqueueCopyBufferToImage, wait, uintptr(q), uintptr(src), uintptr(dst),
		uintptr(srcOffset), f.triple(0, r.Origin), f.triple(1, r.Size))
}

// FillImage enqueues filling a region with one RGBA colour. Its elements are
// the bits of four float32 (see math.Float32bits), or four integers where the
// channel type is an Int or a Uint.
func (q Queue) FillImage(dst Mem, r Region, color [4]uint32, wait []Event) (Event, error) {
	if !r.valid() {
		return 0, clEnqueueFillImage.check(InvalidValue)
	}
	f := newFrame()
	value := f.copied(unsafe.Slice((*byte)(unsafe.Pointer(&color)), unsafe.Sizeof(color)))
	return f.enqueue(clEnqueueFillImage, wait, uintptr(q), uintptr(dst), value, f.triple(0, r.Origin), f.triple(1, r.Size))
}

// MapImage is [Queue.Map] for a region of an image. The driver chooses the pitch.
func (q Queue) MapImage(m Mem, flags MapFlags, r Region, wait []Event) ([]byte, Pitch, Event, error) {
	box, err := m.hostBox(clEnqueueMapImage, r)
	if err != nil {
		return nil, Pitch{}, 0, err
	}
	f := newFrame()
	var pitch Pitch
	start, event, err := f.enqueueMap(clEnqueueMapImage, wait, uintptr(q), uintptr(m), nonBlocking, uintptr(flags),
		f.triple(0, r.Origin), f.triple(1, r.Size), pointer(f, &pitch.Row), pointer(f, &pitch.Slice))
	if err != nil {
		return nil, Pitch{}, 0, err
	}
	end, _ := Layout{Pitch: pitch}.end(box)
	return unsafe.Slice(start, int(end)), pitch, event, nil
}
