package flow

import "github.com/flowrun/flowrun/internal/block/port"

// MessageIn is an input port for messages: values that arrive in order but
// have no place in a stream. Any number of outputs may feed it. Its queue is
// bounded, and a full one holds its senders up; nothing is dropped.
//
// Work is called when a message has come, with no items if there are none. A
// block with message inputs and no stream input ends when its senders have,
// unless it has stream outputs and is not Variable: then it is a source.
// A block with message ports runs on the host.
type MessageIn struct{ handle }

// MessageOut is an output port for messages. It feeds any number of
// [MessageIn] ports, and of live parameters, which each message then sets.
type MessageOut struct{ handle }

// Len returns the number of messages that Next can still give in this call.
func (in *MessageIn) Len() int {
	s := port.Of(&in.handle)
	return len(s.Messages) - s.Count
}

// Next takes the oldest message. Those that are not taken are offered again.
func (in *MessageIn) Next() (message any, ok bool) {
	if in.Len() == 0 {
		return nil, false
	}
	s := port.Of(&in.handle)
	s.Count++
	return s.Messages[s.Count-1], true
}

// Send passes a message on when the call returns. Every receiver gets the
// same value, so nobody may change it afterwards.
func (out *MessageOut) Send(message any) {
	s := port.Of(&out.handle)
	s.Messages = append(s.Messages, message)
}

func (in *MessageIn) describe() Port {
	s := port.Of(&in.handle)
	return Port{Name: s.Name, Message: true, Doc: s.Doc}
}

func (out *MessageOut) describe() Port {
	s := port.Of(&out.handle)
	return Port{Name: s.Name, Message: true, Output: true, Doc: s.Doc}
}

// NewMessageIn returns a port for a block that makes its ports in Init.
func NewMessageIn(name string) (in MessageIn) {
	port.Of(&in.handle).Name = name
	return in
}

// NewMessageOut is the twin of [NewMessageIn].
func NewMessageOut(name string) (out MessageOut) {
	port.Of(&out.handle).Name = name
	return out
}

// Packet is a message that holds a run of items.
type Packet struct {
	Type     Type
	Payload  []byte // see Cast
	Metadata map[string]any
	Labels   []Label // indexed from the packet's first item
}

// At is a value for a live parameter that takes effect at a stated item of the
// block's first input, or of a source's output: with the first step that
// starts there or later, or at once if that has passed.
type At struct {
	Index uint64
	Value any
}
