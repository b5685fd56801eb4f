package app

import (
	"context"
	"io"
	"iter"
	"slices"

	"github.com/flowrun/flowrun/flow"
)

// Sink is a stream that one goroutine of the program reads. The graph waits
// for the reader, and each item is copied once.
//
// When the run stops, or a commit waits for the one before it, the sink instead
// keeps what is on its way until it is read. So the reader may itself call
// Stop, Wait after Stop, Set, Commit and Reload.
type Sink[T flow.Element] struct {
	In flow.In[T]

	stream flow.Stream
	outlet *outlet[T]
}

// Chunk is some consecutive items of a stream.
type Chunk[T flow.Element] struct {
	Items  []T          // vectors are flattened
	Index  uint64       // the stream index of the first
	Labels []flow.Label // with their stream indices
	Stream flow.Stream
}

// outlet holds the chunks that wait for the reader.
type outlet[T flow.Element] struct {
	monitor
	chunks []Chunk[T]
	lent   bool // the last of them is the runtime's memory
	offset int  // bytes of the first that have been read
	buffer []T  // that Next gave last
}

// NewSink returns a sink for items of T, or vectors of them.
func NewSink[T flow.Element]() *Sink[T] { return &Sink[T]{outlet: &outlet[T]{}} }

// Next waits for more items, which are valid until the next call. After the
// last it returns io.EOF. Labels past the last item come in a chunk with none.
func (s *Sink[T]) Next(ctx context.Context) (Chunk[T], error) {
	out := s.outlet
	out.Lock()
	defer out.Unlock()
	if err := out.awaitChunk(ctx); err != nil {
		return Chunk[T]{}, err
	}
	c := out.chunks[0]
	if read := out.offset / c.Stream.Type.Size(); read > 0 {
		c.Items, c.Index = c.Items[read*c.Stream.Type.Len():], c.Index+uint64(read)
		c.Labels = slices.DeleteFunc(c.Labels, func(l flow.Label) bool { return l.Index < c.Index })
	}
	if out.lent && len(out.chunks) == 1 {
		out.buffer = append(out.buffer[:0], c.Items...)
		c.Items = out.buffer
	}
	out.pop()
	return c, nil
}

// All ranges over what [Sink.Next] gives, until the stream or ctx ends.
// However the loop is left, the sink is closed.
func (s *Sink[T]) All(ctx context.Context) iter.Seq[Chunk[T]] { return all(ctx, s.Next, s) }

func all[V any](ctx context.Context, next func(context.Context) (V, error), sink io.Closer) iter.Seq[V] {
	return func(yield func(V) bool) {
		defer sink.Close()
		for {
			if v, err := next(ctx); err != nil || !yield(v) {
				return
			}
		}
	}
}

func (out *outlet[T]) awaitChunk(ctx context.Context) error {
	if err := out.await(ctx, func() bool { return len(out.chunks) > 0 }); err != nil || len(out.chunks) > 0 {
		return err
	}
	return io.EOF
}

func (out *outlet[T]) pop() {
	if out.chunks, out.offset = slices.Delete(out.chunks, 0, 1), 0; len(out.chunks) == 0 {
		out.lent = false
		out.signal()
	}
}

// Close says that no more items are wanted. The blocks that feed only this
// sink then end.
func (s *Sink[T]) Close() error { return s.outlet.close() }

// Setup notes the stream.
func (s *Sink[T]) Setup(setup *flow.Setup) error {
	if s.outlet == nil {
		return notMade("NewSink")
	}
	s.stream, setup.Frames = setup.In[0], true
	return nil
}

// Work lends its items to the reader.
func (s *Sink[T]) Work(env *flow.Env) error {
	out := s.outlet
	out.Lock()
	defer out.Unlock()
	if !out.closed {
		out.chunks, out.lent = append(out.chunks, Chunk[T]{s.In.Items(), s.In.Index(), slices.Clone(s.In.Labels()), s.stream}), true
		out.signal()
		out.hold(env, func() bool { return out.lent })
	}
	if out.lent {
		last := &out.chunks[len(out.chunks)-1]
		last.Items, out.lent = slices.Clone(last.Items), false
	}
	if out.closed {
		return io.EOF
	}
	return nil
}

// Flush keeps the labels that came after their items.
func (s *Sink[T]) Flush(*flow.Env) error {
	out := s.outlet
	out.Lock()
	defer out.Unlock()
	if labels := s.In.Labels(); len(labels) > 0 {
		out.chunks = append(out.chunks, Chunk[T]{nil, s.In.Index(), slices.Clone(labels), s.stream})
	}
	return nil
}

// Reader returns the sink as a stream of little-endian bytes, without labels.
// A read may end inside an item. Closing it closes the sink.
func (s *Sink[T]) Reader(ctx context.Context) io.ReadCloser { return reader[T]{ctx, s.outlet} }

type reader[T flow.Element] struct {
	ctx context.Context
	out *outlet[T]
}

func (r reader[T]) Read(p []byte) (n int, _ error) {
	out := r.out
	out.Lock()
	defer out.Unlock()
	for n == 0 && len(p) > 0 {
		if err := out.awaitChunk(r.ctx); err != nil {
			return 0, err
		}
		bytes := flow.Cast[byte](out.chunks[0].Items)
		n = copy(p, bytes[out.offset:])
		if out.offset += n; out.offset == len(bytes) {
			out.pop()
		}
	}
	return n, nil
}

func (r reader[T]) Close() error { return r.out.close() }
