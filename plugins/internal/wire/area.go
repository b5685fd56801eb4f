package wire

import (
	"fmt"
	"unsafe"

	"google.golang.org/protobuf/proto"

	"github.com/flowrun/flowrun/flow"
)

// The size of the call area, of which only what is used costs memory, and the
// most ports that it describes.
const (
	AreaSize  = 256 << 20
	MostPorts = 1020
	notesAt   = 64 << 10
	// MostNotes is the room for the labels and messages of one call.
	MostNotes = AreaSize - notesAt
)

// The operations.
const (
	Work  = 1
	Flush = 2
)

// How a call ended.
const (
	Done        = 0
	Ended       = 1 // the block has no more to do
	Interrupted = 2
	Failed      = 3 // the notes say why
)

// Area is the start of the memory through which calls and replies pass.
type Area struct {
	Plugin, Host Listener

	Operation, Epoch, Status, NotesSize uint64
	_                                   [12]uint64
	// Ports has the stream inputs and outputs, then the message inputs and outputs.
	Ports [MostPorts]Port
	notes [MostNotes]byte
}

// Port is what one port is lent, and what the block reports of it.
type Port struct {
	Segment, Offset, Size uint64 // of the bytes; segment 0 is none
	Len, Index            uint64
	Count                 int64
	Reported              uint64
	_                     uint64
}

// AreaIn returns the area that is in AreaSize bytes of shared memory.
func AreaIn(bytes []byte) *Area { return (*Area)(unsafe.Pointer(&bytes[:AreaSize][0])) }

// PutNotes stores what passes besides items.
func (a *Area) PutNotes(notes proto.Message) error {
	a.NotesSize = 0
	size := proto.Size(notes)
	if size > MostNotes {
		return &flow.Error{
			Message: fmt.Sprintf("%d MiB of labels and messages in one call is over the limit of %d MiB for a plugin", size>>20, MostNotes>>20),
			Hint:    "send smaller messages, or pass the items as a stream",
		}
	}
	if _, err := (proto.MarshalOptions{UseCachedSize: true}).MarshalAppend(a.notes[:0], notes); err != nil {
		return err
	}
	a.NotesSize = uint64(size)
	return nil
}

// Notes copies out what PutNotes stored.
func (a *Area) Notes(notes proto.Message) error {
	size := a.NotesSize
	if size > MostNotes {
		return fmt.Errorf("notes of %d bytes do not fit the call area", size)
	}
	return Unmarshal(a.notes[:size], notes)
}
