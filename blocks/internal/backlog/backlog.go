package backlog

import "github.com/flowrun/flowrun/flow"

// Bytes is whole items that wait for room. A block appends to it, and keeps it
// bounded by taking no input until it is empty.
type Bytes []byte

// Give moves as many items as fit to out. Call it once in a call of the block.
func (b *Bytes) Give(out *flow.Output) {
	room := out.Bytes()
	n := copy(room, *b)
	if n == len(*b) {
		*b = (*b)[:0]
	} else {
		*b = (*b)[n:]
	}
	if n > 0 {
		out.Produce(n / (len(room) / out.Len()))
	}
}
