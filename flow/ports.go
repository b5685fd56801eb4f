package flow

import (
	"unsafe"

	"github.com/flowrun/flowrun/internal/block/hidden"
	"github.com/flowrun/flowrun/internal/block/port"
)

type handle = hidden.Field[port.State[Label]]

// Input is an input port whose item type is settled when the graph is
// planned. A port is an exported field of its block, or in a slice that is
// one. Its name is the field's in snake case, or its port tag.
//
// Every slice that a port gives is lent for the one call: keeping it, or
// writing to an input, can crash the process or corrupt other readers' items.
type Input struct{ handle }

// Output is an output port whose item type is settled when the graph is
// planned. It has its block's first input's type unless Setup says otherwise.
type Output struct{ handle }

// In is an input port of a fixed element type.
type In[T Element] struct{ Input }

// Out is an output port of a fixed element type.
type Out[T Element] struct{ Output }

// NewInput returns a port for a block that makes its ports in Init. A zero t
// takes any type.
func NewInput(name string, t Type) (in Input) {
	in.state().Name, in.state().Type = name, uint64(t)
	return in
}

// NewOutput is the twin of [NewInput].
func NewOutput(name string, t Type) (out Output) {
	out.state().Name, out.state().Type = name, uint64(t)
	return out
}

func (in *Input) state() *port.State[Label]   { return port.Of(&in.handle) }
func (out *Output) state() *port.State[Label] { return port.Of(&out.handle) }

// Items returns the block's history and then the new items. Vectors are
// flattened into their elements.
func (in *In[T]) Items() []T { return Cast[T](in.Bytes()) }

// Bytes returns the block's history and then the new items.
func (in *Input) Bytes() []byte { return in.state().Bytes }

// Len returns the number of new items.
func (in *Input) Len() int { return in.state().Len }

// Index returns the stream index of the first new item.
func (in *Input) Index() uint64 { return in.state().Index }

// Labels returns the labels on the new items, in order.
func (in *Input) Labels() []Label { return in.state().Labels }

// Consume reports that n more of the new items were used; the others are
// offered again. A block that never calls it consumes them all. Only sinks,
// gates and Variable blocks may consume fewer.
func (in *Input) Consume(n int) { report(in.state(), n) }

// Items returns the room for output, whose contents are undefined.
func (out *Out[T]) Items() []T { return Cast[T](out.Bytes()) }

// Bytes returns the room for output, whose contents are undefined.
func (out *Output) Bytes() []byte { return out.state().Bytes }

// Len returns the room in items.
func (out *Output) Len() int { return out.state().Len }

// Index returns the stream index of the first item of the room.
func (out *Output) Index() uint64 { return out.state().Index }

// Produce reports that n more items were written. A block of fixed shape need
// not call it. Without a call, a source that returns no error has filled its
// room, and a Variable block or a Flush has written nothing.
func (out *Output) Produce(n int) { report(out.state(), n) }

// Label puts a label on the item at offset in this call's room. An offset
// past what the call produces labels an item still to come.
func (out *Output) Label(offset int, key string, value any) {
	s := out.state()
	s.Labels = append(s.Labels, Label{Index: s.Index + uint64(max(offset, 0)), Key: key, Value: value})
}

func report(s *port.State[Label], n int) {
	s.Count += n
	s.Reported = true
}

// Cast returns the memory of items as a slice of To, with no copy.
func Cast[To, From Element](items []From) []To {
	var from From
	var to To
	n := len(items) * int(unsafe.Sizeof(from)) / int(unsafe.Sizeof(to))
	if n == 0 {
		return nil
	}
	return unsafe.Slice((*To)(unsafe.Pointer(unsafe.SliceData(items))), n)
}

// Port describes a port of a block.
type Port struct {
	Name    string
	Type    Type // 0 takes any
	Output  bool
	Message bool // it carries messages, not a stream
	Doc     string
}

type describer interface{ describe() Port }

func (in *Input) describe() Port   { return described(in.state(), Type(in.state().Type), false) }
func (out *Output) describe() Port { return described(out.state(), Type(out.state().Type), true) }
func (in *In[T]) describe() Port   { return described(in.state(), TypeOf[T](), false) }
func (out *Out[T]) describe() Port { return described(out.state(), TypeOf[T](), true) }

func described(s *port.State[Label], t Type, output bool) Port {
	return Port{Name: s.Name, Type: t, Output: output, Doc: s.Doc}
}

// Ports describes the ports that block has now, in the order of its fields.
func Ports(block Block) []Port {
	var ports []Port
	for _, p := range port.Find[Label](block) {
		ports = append(ports, p.Field.(describer).describe())
	}
	return ports
}
