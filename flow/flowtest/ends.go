package flowtest

import (
	"io"
	"math/rand/v2"

	"github.com/flowrun/flowrun/flow"
)

// Source is a block that gives the items of a slice and then ends.
type Source[T flow.Element] struct {
	Out flow.Out[T]

	Items           []T
	Labels          []flow.Label // in order
	Rate, Frequency float64
	// Frame, if above 1, groups that many elements into each item.
	Frame int
	// Seed, unless 0, cuts the stream into chunks of random size.
	Seed uint64

	random   *rand.Rand
	labelled int
}

// Setup states the stream.
func (s *Source[T]) Setup(setup *flow.Setup) error {
	t := flow.TypeOf[T]().Vector(s.Frame)
	setup.Out[0] = flow.Stream{Type: t, Rate: s.Rate, Frequency: s.Frequency, Length: uint64(len(s.Items) / t.Len())}
	return nil
}

// Work gives the next items.
func (s *Source[T]) Work(*flow.Env) error {
	frame, at := max(1, s.Frame), s.Out.Index()
	left := len(s.Items)/frame - int(at)
	n := min(left, s.cut(s.Out.Len()))
	copy(s.Out.Items(), s.Items[int(at)*frame:][:n*frame])
	for ; s.labelled < len(s.Labels) && s.Labels[s.labelled].Index < at+uint64(n); s.labelled++ {
		l := s.Labels[s.labelled]
		s.Out.Label(int(l.Index-at), l.Key, l.Value)
	}
	s.Out.Produce(n)
	if n == left {
		return io.EOF
	}
	return nil
}

// cut mixes full chunks with sizes of every order of magnitude below.
func (s *Source[T]) cut(room int) int {
	if s.Seed == 0 {
		return room
	}
	if s.random == nil {
		s.random = rand.New(rand.NewPCG(s.Seed, 0))
	}
	if s.random.IntN(3) == 0 {
		return room
	}
	return 1 + s.random.IntN(min(room, 2<<s.random.IntN(20)))
}

// Sink is a block that keeps all that it is given, for reading after the run.
type Sink[T flow.Element] struct {
	In flow.In[T]

	Items  []T // vectors are flattened
	Labels []flow.Label
	Stream flow.Stream
}

// Setup notes the stream.
func (s *Sink[T]) Setup(setup *flow.Setup) error {
	s.Stream, setup.Frames = setup.In[0], true
	return nil
}

// Work keeps the items and labels.
func (s *Sink[T]) Work(env *flow.Env) error {
	s.Items = append(s.Items, s.In.Items()...)
	return s.Flush(env)
}

// Flush keeps the labels that came after their items.
func (s *Sink[T]) Flush(*flow.Env) error {
	s.Labels = append(s.Labels, s.In.Labels()...)
	return nil
}

// boundedSink ends an endless source by finishing once it has enough.
type boundedSink[T flow.Element] struct {
	*Sink[T]
	limit int
}

func (s *boundedSink[T]) Work(env *flow.Env) error {
	if err := s.Sink.Work(env); err != nil || len(s.Items) < s.limit {
		return err
	}
	s.Items = s.Items[:s.limit]
	return io.EOF
}
