package cluster

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"sync/atomic"
	"time"

	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/internal/cluster/edge"
	"github.com/flowrun/flowrun/values"
)

// sender is the block at the near end of a cut. It has one of its two ports.
type sender struct {
	In       []flow.Input
	Messages []flow.MessageIn

	cut    cut
	part   *part
	writer *edge.Writer
	notes  []byte
	whole  bool
}

func newSender(p *part, c cut) *sender {
	if c.Messages {
		return &sender{cut: c, part: p, Messages: []flow.MessageIn{flow.NewMessageIn("in")}}
	}
	return &sender{cut: c, part: p, In: []flow.Input{flow.NewInput("in", 0)}}
}

func (s *sender) Open(*flow.Env) (err error) {
	s.writer, err = edge.NewWriter(s.part.linked, s.part.bulk, s.cut.Spec, s.part.lostReader, func(err error) {
		s.part.fail(s.cut.blame(err))
		s.part.sever()
	})
	return s.cut.blame(err)
}

func (s *sender) Work(env *flow.Env) (err error) {
	var items []byte
	if s.notes = s.notes[:0]; s.cut.Messages {
		for s.Messages[0].Len() > 0 && err == nil {
			message, _ := s.Messages[0].Next()
			s.notes, err = edge.AppendNote(s.notes, message)
		}
	} else {
		items = s.In[0].Bytes()
		for _, label := range s.In[0].Labels() {
			if label.Key == flow.LabelParam {
				label.Value = portable(label.Value)
			}
			if err == nil {
				s.notes, err = edge.AppendNote(s.notes, label)
			}
		}
	}
	if err != nil {
		return s.cut.blame(err)
	}
	env.Count(writesBegun, 1)
	defer env.Count(writesEnded, 1)
	return s.writer.Write(s.notes, items)
}

// CleanEnd implements instance.Forwarder.
func (s *sender) CleanEnd() { s.whole = true }

func (s *sender) Close() error {
	if s.whole {
		s.writer.End()
	} else {
		s.writer.Cut()
	}
	return nil
}

// portable gives a parameter that is a struct as a mapping, which can be sent.
func portable(value any) any {
	if _, err := values.Encode(value); err == nil {
		return value
	}
	var plain any
	text, err := json.Marshal(value)
	if err != nil || json.Unmarshal(text, &plain) != nil {
		return fmt.Sprint(value)
	}
	return plain
}

// receiver is the block at the far end of a cut. It has one of its two ports.
type receiver struct {
	Out      []flow.Output
	Messages []flow.MessageOut

	cut      cut
	part     *part
	stopping func() bool
	reader   *edge.Reader
	partial  []byte // the start of an item
	notes    []any
	short    atomic.Bool
}

func newReceiver(p *part, c cut) *receiver {
	if c.Messages {
		return &receiver{cut: c, part: p, Messages: []flow.MessageOut{flow.NewMessageOut("out")}}
	}
	return &receiver{cut: c, part: p, Out: []flow.Output{flow.NewOutput("out", 0)}}
}

// Relay implements instance.Relay: the stream ends where it began.
func (r *receiver) Relay(stopping func() bool) { r.stopping = stopping }

// CutShort implements instance.Relay.
func (r *receiver) CutShort() bool { return r.short.Load() }

func (r *receiver) Setup(setup *flow.Setup) error {
	if !r.cut.Messages {
		setup.Out[0] = r.cut.Stream
	}
	return nil
}

func (r *receiver) Open(*flow.Env) error {
	r.short.Store(r.cut.Acyclic)
	r.reader = edge.NewReader(r.part.linked, r.part.bulk, r.cut.Spec)
	return nil
}

func (r *receiver) Work(env *flow.Env) (err error) {
	switch {
	case r.part.unwanted.Load():
		r.short.Store(true)
		return io.EOF
	case r.stopping(): // a block here has failed, and only the other nodes can end this stream
		r.part.stopping.Store(true)
	}
	wait, cancel := context.WithTimeout(env.Context, 100*time.Millisecond)
	defer cancel()
	if r.cut.Messages {
		_, r.notes, err = r.reader.Read(wait, nil, r.notes[:0])
		for _, message := range r.notes {
			r.Messages[0].Send(message)
		}
	} else {
		err = r.readItems(wait, &r.Out[0])
	}
	if errors.Is(err, io.EOF) {
		r.short.Store(!r.reader.Whole())
		return err
	}
	return r.cut.blame(err)
}

func (r *receiver) readItems(wait context.Context, out *flow.Output) (err error) {
	room, size, n := out.Bytes(), r.cut.Stream.Type.Size(), 0
	had := copy(room, r.partial)
	n, r.notes, err = r.reader.Read(wait, room[had:], r.notes[:0])
	for _, note := range r.notes {
		if label, ok := note.(flow.Label); ok {
			out.Label(int(max(label.Index, out.Index())-out.Index()), label.Key, label.Value)
		}
	}
	n += had
	r.partial = append(r.partial[:0], room[n-n%size:n]...)
	out.Produce(n / size)
	if n >= size {
		r.short.Store(false)
	}
	return err
}

func (r *receiver) Close() error {
	r.reader.Close()
	return nil
}
