package engine

import (
	"context"
	"fmt"
	"io"

	"github.com/flowrun/flowrun/flow"
)

type inputSpec struct {
	Name            string
	Type            flow.Type // 0 for messages
	Rate, Frequency float64
	Length          uint64
	Address         uintptr // of all its items in the interpreter, in a run that nobody can change
}

// inlet holds what the interpreter has sent to one input. The run's lock guards it.
type inlet struct {
	run    *run
	port   int
	source flow.Block

	queue   []*request    // the first may be partly read, and the last may be the end
	starved bool          // the source waits in Work, and the queue is empty
	news    chan struct{} // wakes it
}

func (in *inlet) block(spec inputSpec) flow.Block {
	switch {
	case spec.Type == 0:
		in.source = &messageSource{inlet: in}
	case spec.Address != 0:
		in.source = &wholeSource{arraySource{inlet: in, spec: spec}}
	default:
		in.source = &arraySource{inlet: in, spec: spec}
	}
	return in.source
}

func (in *inlet) put(q *request) {
	in.run.mu.Lock()
	defer in.run.mu.Unlock()
	in.queue = append(in.queue, q)
	in.starve(false)
	select {
	case in.news <- struct{}{}:
	default:
	}
}

func (in *inlet) starve(starved bool) {
	in.starved = starved
	in.run.recheck()
}

// first returns the oldest request that is not used up, or nil if there is none and it is not to wait.
func (in *inlet) first(ctx context.Context, wait bool) (*request, error) {
	in.run.mu.Lock()
	defer in.run.mu.Unlock()
	for len(in.queue) == 0 {
		if !wait || ctx.Err() != nil {
			return nil, ctx.Err()
		}
		in.starve(true)
		in.run.mu.Unlock()
		select {
		case <-in.news:
		case <-ctx.Done():
		}
		in.run.mu.Lock()
		in.starve(false)
	}
	if in.queue[0].Op == "end" {
		return nil, io.EOF
	}
	if err := ctx.Err(); err != nil { // what is sent after a commit must not join the old graph
		return nil, err
	}
	return in.queue[0], in.queue[0].err
}

// took lets the interpreter use the first request's memory again.
func (in *inlet) took() {
	in.run.mu.Lock()
	in.queue[0], in.queue = nil, in.queue[1:]
	in.run.mu.Unlock()
	in.run.conn.tell(frame{"op": "took", "port": in.port})
}

// arraySource gives the items of the interpreter's arrays.
type arraySource struct {
	Out flow.Output

	inlet    *inlet
	spec     inputSpec
	partial  []byte // of an item, where a commit interrupted Work
	deferred bool   // its reader fetches the items
}

func (s *arraySource) Setup(setup *flow.Setup) error {
	setup.Out[0] = flow.Stream{Type: s.spec.Type, Rate: s.spec.Rate, Frequency: s.spec.Frequency, Length: s.spec.Length}
	setup.Cost = s.inlet.run.cost
	return nil
}

// Work fills its room, unless the array ends first.
func (s *arraySource) Work(env *flow.Env) (err error) {
	room := s.Out.Bytes()
	filled := copy(room, s.partial)
	for more := true; filled < len(room); {
		var q *request
		if q, err = s.inlet.first(env.Context, more); q == nil || err != nil {
			break
		}
		n := min(q.Size, len(room)-filled)
		if err = s.read(room[filled:filled+n], q); err != nil {
			break
		}
		filled, more = filled+n, q.More
		if q.Size == 0 {
			s.inlet.took()
		}
	}
	size := s.spec.Type.Size()
	s.partial = append(s.partial[:0], room[filled-filled%size:filled]...)
	s.Out.Produce(filled / size)
	return err
}

// read takes the next of a request's bytes, and any labels that came with it.
func (s *arraySource) read(dst []byte, q *request) error {
	labels, _ := q.value.([]any)
	for _, l := range labels {
		l := l.(flow.Label)
		s.Out.Label(int(l.Index-s.Out.Index()), l.Key, l.Value)
	}
	q.value, q.Size = nil, q.Size-len(dst)
	if q.Direct || s.deferred {
		return nil
	}
	conn := s.inlet.run.conn
	if q.Address == 0 {
		q.Offset += copy(dst, conn.area.Bytes[q.Offset:])
		return nil
	}
	if err := conn.read(dst, q.Address); err != nil {
		return fmt.Errorf("read the array: %w", err)
	}
	q.Address += uintptr(len(dst))
	return nil
}

// wholeSource gives one array that lies in the interpreter. It is an instance.Deferrable.
type wholeSource struct{ arraySource }

func (s *wholeSource) Defer() { s.deferred = true }

func (s *wholeSource) Fetch(dst []byte, first int64) error {
	return readProcess(s.inlet.run.conn.process, dst, s.spec.Address+uintptr(first)*uintptr(s.spec.Type.Size()))
}

// messageSource sends the interpreter's messages.
type messageSource struct {
	Out flow.MessageOut

	inlet *inlet
}

func (s *messageSource) Work(env *flow.Env) error {
	q, err := s.inlet.first(env.Context, true)
	if err != nil {
		return err
	}
	for _, message := range q.value.([]any) {
		s.Out.Send(message)
	}
	s.inlet.took()
	return nil
}
