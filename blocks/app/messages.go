package app

import (
	"context"
	"io"
	"iter"

	"github.com/flowrun/flowrun/flow"
)

// batch is how many messages pass between the program and a block at once.
const batch = 1024

type mailbox struct {
	monitor
	messages []any
	call     context.Context // of a source's Work, while it is there to take them, so that none is stranded
}

// MessageSource gives the messages that the program sends.
type MessageSource struct {
	Out flow.MessageOut

	box *mailbox
}

// NewMessageSource returns a source that lasts until it is closed, the run
// stops or all its receivers have ended.
func NewMessageSource() *MessageSource { return &MessageSource{box: &mailbox{}} }

// Send passes on a message, which must not be changed afterwards. It waits
// while a receiver's queue is full.
func (s *MessageSource) Send(ctx context.Context, message any) error {
	box := s.box
	box.Lock()
	defer box.Unlock()
	if err := box.await(ctx, func() bool { return box.call != nil && box.call.Err() == nil && len(box.messages) < batch }); err != nil {
		return err
	}
	if box.closed {
		return ErrClosed
	}
	box.messages = append(box.messages, message)
	box.signal()
	return nil
}

// Close ends the source, after the messages that have been sent.
func (s *MessageSource) Close() error { return s.box.close() }

// Setup checks that the source was made by its constructor.
func (s *MessageSource) Setup(*flow.Setup) error {
	if s.box == nil {
		return notMade("NewMessageSource")
	}
	return nil
}

// Work waits for messages.
func (s *MessageSource) Work(env *flow.Env) error {
	box := s.box
	box.Lock()
	defer box.Unlock()
	box.call = env.Context
	box.signal()
	err := box.await(env.Context, func() bool { return len(box.messages) > 0 })
	for _, message := range box.messages {
		s.Out.Send(message)
	}
	clear(box.messages)
	if box.messages, box.call = box.messages[:0], nil; box.closed {
		return io.EOF
	}
	return err
}

// MessageSink holds messages for the program. It waits for its reader as a [Sink] does.
type MessageSink struct {
	In flow.MessageIn

	box *mailbox
}

// NewMessageSink returns a sink that lasts until it is closed or its senders have ended.
func NewMessageSink() *MessageSink { return &MessageSink{box: &mailbox{}} }

// Next waits for a message. After the last it returns io.EOF.
func (s *MessageSink) Next(ctx context.Context) (any, error) {
	box := s.box
	box.Lock()
	defer box.Unlock()
	if err := box.await(ctx, func() bool { return len(box.messages) > 0 }); err != nil {
		return nil, err
	}
	if len(box.messages) == 0 {
		return nil, io.EOF
	}
	message := box.messages[0]
	if box.messages[0], box.messages = nil, box.messages[1:]; len(box.messages) < batch {
		box.signal()
	}
	return message, nil
}

// All ranges over the messages, until they or ctx end. However the loop is
// left, the sink is closed.
func (s *MessageSink) All(ctx context.Context) iter.Seq[any] { return all(ctx, s.Next, s) }

// Close says that no more messages are wanted.
func (s *MessageSink) Close() error { return s.box.close() }

// Setup checks that the sink was made by its constructor.
func (s *MessageSink) Setup(*flow.Setup) error {
	if s.box == nil {
		return notMade("NewMessageSink")
	}
	return nil
}

// Work hands the messages to the reader.
func (s *MessageSink) Work(env *flow.Env) error {
	box := s.box
	box.Lock()
	defer box.Unlock()
	if box.hold(env, func() bool { return len(box.messages) >= batch }); box.closed {
		return io.EOF
	}
	for message, ok := s.In.Next(); ok; message, ok = s.In.Next() {
		box.messages = append(box.messages, message)
	}
	box.signal()
	return nil
}
