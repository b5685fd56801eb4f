package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"
	"time"

	"github.com/flowrun/flowrun/blocks/internal/live"
	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/internal/block/port"
)

// LiveSource is a stream that a radio's callback pushes items into. It never
// makes its caller wait. Items wait in a buffer instead, and those that do not
// fit are counted and labelled as by any live source.
type LiveSource[T flow.Element] struct {
	Out flow.Out[T]

	Rate      float64 `param:"rate" unit:"Hz" min:"0" doc:"Items a second; 0 is unknown. A rate label changes it."`
	Frequency float64 `param:"frequency" unit:"Hz" doc:"Centre frequency. A frequency label changes it."`

	feed *feed
}

// feed is the callback's side.
type feed struct {
	queue   *live.Buffer
	refusal error // of the buffer's size

	mu     sync.Mutex // which the graph takes only as it opens
	stream flow.Stream
	pushed uint64
	labels []flow.Label // a push's, copied so that its caller's may stay on the stack
}

var errUnordered = errors.New("app: the labels of a live push must be in the order of their items")

// NewLiveSource returns a source of rate items a second, with a buffer of so many
// items, or for 0 of about two seconds. It takes items from now on.
func NewLiveSource[T flow.Element](rate float64, buffer int) *LiveSource[T] {
	f := &feed{queue: live.NewBuffer(buffer), stream: flow.Stream{Type: flow.TypeOf[T]()}, labels: make([]flow.Label, 0, 1024)}
	if rate > 0 { // Setup refuses what is no rate
		f.stream.Rate = rate
	}
	f.refusal = checkBuffer(buffer, f.stream.Type)
	if f.refusal == nil {
		f.queue.Reserve(f.stream)
	} else {
		f.queue.Close()
	}
	s := &LiveSource[T]{Rate: rate, feed: f}
	port.Of(&s.Out).OpensLast = true
	return s
}

func checkBuffer(items int, t flow.Type) error {
	if items < 0 {
		message := fmt.Sprintf("a buffer cannot hold %d items", items)
		return &flow.Error{Message: message, Hint: "give 0 for the usual size"}
	}
	return live.CheckBuffer(items, t)
}

// Push copies as many items as fit, drops the others, and returns how many it kept.
// Labels count from the first item, and are in order. It does not wait for the graph,
// does not log, and does not allocate while fewer than 1,024 labels are waiting.
func (s *LiveSource[T]) Push(items []T, labels ...flow.Label) (kept int, err error) {
	if err := checkLabels(labels, len(items)); err != nil {
		return 0, err
	}
	if !slices.IsSortedFunc(labels, func(a, b flow.Label) int { return cmp.Compare(a.Index, b.Index) }) {
		return 0, errUnordered
	}
	f := s.feed
	f.mu.Lock()
	defer f.mu.Unlock()
	f.labels = append(f.labels[:0], labels...)
	span := live.Span{Stream: f.stream, Index: f.pushed, Items: len(items), Labels: f.labels}
	f.pushed += uint64(len(items))
	kept, open := f.queue.Put(span, 0, flow.Cast[byte](items))
	if !open {
		return 0, cmp.Or(f.refusal, ErrClosed)
	}
	return kept, nil
}

// Overflow says that the radio itself has lost items before the next push, and
// how many, or 0 if that is unknown. It is as safe in a callback as Push.
func (s *LiveSource[T]) Overflow(items uint64) { s.feed.queue.Overflow(items) }

// Close ends the stream, after the items that have been kept.
func (s *LiveSource[T]) Close() error {
	s.feed.queue.Close()
	s.feed.queue.Report()
	return nil
}

// Setup states the stream.
func (s *LiveSource[T]) Setup(setup *flow.Setup) error {
	if s.feed == nil {
		return notMade("NewLiveSource")
	}
	setup.Out[0].Rate, setup.Out[0].Frequency, setup.Pace = s.Rate, s.Frequency, s.Rate
	return s.feed.refusal
}

// Open has the losses counted.
func (s *LiveSource[T]) Open(env *flow.Env) error {
	f := s.feed
	f.queue.CountLosses(env.Log, env.Count, env.Context.Done())
	port.Of(&s.Out).Ended = func() {
		f.queue.Close()
		if held := f.queue.Held(); held > 0 { // the graph has ended by itself, or failed
			env.Count("items_unread", uint64(held))
		}
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.stream.Rate = s.Rate
	return nil
}

// Work fills its room, or as much of it as comes within the latency bound.
func (s *LiveSource[T]) Work(env *flow.Env) error {
	queue, produced := s.feed.queue, 0
	s.Out.Produce(0)
	var due <-chan time.Time
	for produced < s.Out.Len() && env.Context.Err() == nil { // what is pushed after a commit must not join the old graph
		if _, some := queue.Wait(env.Context, due); !some {
			break
		}
		produced = queue.Give(env.Context, &s.Out.Output, flow.TypeOf[T](), produced)
		if due == nil && produced < s.Out.Len() {
			due = time.After(env.Latency)
		}
	}
	if _, some, open := queue.Peek(); !some && !open {
		return io.EOF
	}
	return nil
}

// Flush gives what had been pushed when the run was stopped, or the source removed.
func (s *LiveSource[T]) Flush(*flow.Env) error {
	s.feed.queue.Close()
	s.feed.queue.Give(context.Background(), &s.Out.Output, flow.TypeOf[T](), 0)
	return nil
}
