package recording

import (
	"fmt"
	"math/bits"
	"slices"

	"github.com/flowrun/flowrun/flow"
)

// Encoding is how a file stores the items of a stream.
type Encoding struct {
	Type      flow.Type
	BigEndian bool
	Packed24  bool // each i32 is stored as its upper three bytes
	Low24     bool // each i32 is stored with its upper three bytes moved to the lower three
	Unsigned  bool // each signed part is stored with half its range added
	Swapped   bool // Q comes before I
}

// Stored returns the bytes that an item takes in the file.
func (e Encoding) Stored() int {
	if e.Packed24 {
		return e.Type.Size() / 4 * 3
	}
	return e.Type.Size()
}

// Leftover words the warning for a file that ends n bytes into an item.
func (e Encoding) Leftover(n int) string {
	unit := "bytes"
	if n == 1 {
		unit = "byte"
	}
	return fmt.Sprintf("ignored %d %s at the end, less than one %s item; the file is cut short, or its format is another", n, unit, e.Type)
}

// Decode turns the stored items at the start of room into the items that fill it.
func (e Encoding) Decode(room []byte) {
	part := e.Type.Part().Size()
	switch {
	case e.Packed24:
		unpack24(room, e.BigEndian)
	case e.BigEndian && part == 2:
		reverse(flow.Cast[uint16](room), bits.ReverseBytes16)
	case e.BigEndian && part == 4:
		reverse(flow.Cast[uint32](room), bits.ReverseBytes32)
	case e.BigEndian && part == 8:
		reverse(flow.Cast[uint64](room), bits.ReverseBytes64)
	}
	if e.Low24 {
		samples := flow.Cast[int32](room)
		for i, x := range samples {
			samples[i] = max(-1<<23, min(x, 1<<23-1)) << 8
		}
	}
	if e.Unsigned {
		for i := part - 1; i < len(room); i += part {
			room[i] ^= 0x80
		}
	}
	switch {
	case !e.Swapped:
	case part == 1:
		swapPairs(room)
	case part == 2:
		swapPairs(flow.Cast[uint16](room))
	case part == 4:
		swapPairs(flow.Cast[uint32](room))
	default:
		swapPairs(flow.Cast[uint64](room))
	}
}

// unpack24 works backwards, so that no sample is overwritten before it is read.
func unpack24(room []byte, bigEndian bool) {
	samples := flow.Cast[uint32](room)
	for i := range slices.Backward(samples) {
		low, middle, high := room[3*i], room[3*i+1], room[3*i+2]
		if bigEndian {
			low, high = high, low
		}
		samples[i] = uint32(low)<<8 | uint32(middle)<<16 | uint32(high)<<24
	}
}

func reverse[T any](words []T, reversed func(T) T) {
	for i, w := range words {
		words[i] = reversed(w)
	}
}

func swapPairs[T any](parts []T) {
	for i := 1; i < len(parts); i += 2 {
		parts[i-1], parts[i] = parts[i], parts[i-1]
	}
}
