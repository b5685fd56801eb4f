package live

import (
	"context"

	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/internal/block/port"
)

// This file joins a Buffer to a block's ports.

// Leaky has the runtime call a Variable block with its input even when its one
// output has no room, and then without input for as long as it produces.
func Leaky(out *flow.Output) { port.Of(out).Leaky = true }

// PutInput puts all the new items of a port, and counts what is dropped. It reports whether the buffer is open.
func (b *Buffer) PutInput(in *flow.Input, stream flow.Stream) bool {
	s := Span{Stream: stream, Index: in.Index(), Items: in.Len(), Labels: in.Labels()}
	kept, open := b.Put(s, s.Index, in.Bytes())
	if kept < s.Items {
		b.Count()
	}
	return open
}

// Clock follows the time of a stream for buffers that each get only a part of it.
type Clock struct{ context streamContext }

// Pass moves the clock past the new items of a port.
func (c *Clock) Pass(in *flow.Input, stream flow.Stream) {
	c.context.follow(stream, in.Index())
	for _, l := range in.Labels() {
		c.context.clock.note(l, l.Index)
	}
}

// SetClock tells the buffer the time of the items that are put next.
func (b *Buffer) SetClock(c *Clock) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.context.stream, b.context.clock = c.context.stream, c.context.clock
}

// PutLate adds labels that came after their items, as a span of no items at the end of the stream.
func (b *Buffer) PutLate(labels []flow.Label, stream flow.Stream, end uint64) {
	b.writing.Lock()
	defer b.writing.Unlock()
	b.mu.Lock()
	defer b.mu.Unlock()
	if len(labels) > 0 && !b.closed {
		b.begin(run{stream: stream, index: end})
		b.labels = append(b.labels, labels...)
	}
}

// Give moves items of a type to the room of out, after those that it has
// produced in this call, and returns how many it has produced then.
// Items that come after ctx has ended stay.
func (b *Buffer) Give(ctx context.Context, out *flow.Output, t flow.Type, produced int) int {
	for {
		next, some, _ := b.Peek()
		if !some || produced == out.Len() || ctx.Err() != nil {
			return produced
		}
		if next.Stream.Type != t { // a commit has changed it
			b.discard(next)
			continue
		}
		s := b.Take(out.Bytes()[produced*t.Size() : min(out.Len(), produced+next.Items)*t.Size()])
		for _, l := range s.Labels {
			out.Label(produced+int(l.Index-s.Index), l.Key, l.Value)
		}
		out.Produce(s.Items)
		produced += s.Items
	}
}

// discard drops the oldest run, whose items are of no use any more.
func (b *Buffer) discard(s Span) {
	lost := uint64(b.Take(make([]byte, s.Items*s.Stream.Type.Size())).Items)
	b.mu.Lock()
	b.tally.gaps, b.tally.items = b.tally.gaps+1, b.tally.items+lost
	if len(b.runs) > 0 {
		b.runs[0].gap.add(0) // they cannot be counted in items of the new type
	} else {
		b.context.gap.add(0)
	}
	b.mu.Unlock()
	b.Count()
}
