package wire

import (
	"fmt"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
)

// mostFields bounds a frame, because a field of two bytes can take a hundred once it is decoded.
const mostFields = 1 << 22

// Unmarshal decodes a frame, unless it has too many fields.
func Unmarshal(frame []byte, m proto.Message) error {
	if len(frame) > 2*mostFields && fields(frame, m.ProtoReflect().Descriptor(), protowire.DefaultRecursionLimit) > mostFields {
		return fmt.Errorf("it has more than %d fields", mostFields)
	}
	return proto.Unmarshal(frame, m)
}

// fields counts those of a message and of all the messages in it, until there
// are too many. It leaves what is malformed or too deep for the decoder to refuse.
func fields(frame []byte, message protoreflect.MessageDescriptor, depth int) (count int) {
	var held protoreflect.MessageDescriptor // by an Any
	var payload []byte
	for isAny := message.FullName() == "google.protobuf.Any"; len(frame) > 0 && count <= mostFields && depth > 0; count++ {
		number, kind, size := protowire.ConsumeField(frame)
		if size < 0 {
			break
		}
		if field := message.Fields().ByNumber(number); field != nil && kind == protowire.BytesType {
			_, _, tag := protowire.ConsumeTag(frame)
			switch content, _ := protowire.ConsumeBytes(frame[tag:]); {
			case field.Message() != nil:
				count += fields(content, field.Message(), depth-1)
			case isAny && field.Kind() == protoreflect.BytesKind:
				payload = content
			case isAny:
				if t, err := protoregistry.GlobalTypes.FindMessageByURL(string(content)); err == nil {
					held = t.Descriptor()
				}
			}
		}
		frame = frame[size:]
	}
	if held != nil {
		count += fields(payload, held, depth-1)
	}
	return count
}

// Codec is gRPC's protobuf codec, with the bound of [Unmarshal].
type Codec struct{}

// Name implements encoding.Codec.
func (Codec) Name() string { return "proto" }

// Marshal implements encoding.Codec.
func (Codec) Marshal(m any) ([]byte, error) { return proto.Marshal(m.(proto.Message)) }

// Unmarshal implements encoding.Codec.
func (Codec) Unmarshal(frame []byte, m any) error { return Unmarshal(frame, m.(proto.Message)) }
