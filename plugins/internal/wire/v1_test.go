package wire

import (
	"encoding/binary"
	"encoding/hex"
	"os"
	"slices"
	"strings"
	"testing"

	"google.golang.org/protobuf/encoding/prototext"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/dynamicpb"

	"github.com/flowrun/flowrun/plugins/internal/pb"
)

func TestFramesOfVersion1MeanWhatTheyDid(t *testing.T) {
	text, err := os.ReadFile("testdata/v1.txt")
	if err != nil {
		t.Fatal(err)
	}
	messages, seen := pb.File_plugins_plugin_proto.Messages(), map[protoreflect.FullName]bool{}
	for line := range strings.Lines(string(text)) {
		if strings.HasPrefix(line, "#") {
			continue
		}
		row := strings.Split(line, "\t")
		frame, _ := hex.DecodeString(row[1])
		got := dynamicpb.NewMessage(messages.ByName(protoreflect.Name(row[0])))
		want := got.New().Interface()
		if err := prototext.Unmarshal([]byte(row[2]), want); err != nil {
			t.Fatalf("%s: %v", row[0], err)
		}
		if err := Unmarshal(frame, got); err != nil || !proto.Equal(got, want) {
			t.Errorf("%s is read as %v (%v), want %v", row[0], got, err, want)
		}
		noteFields(got, seen)
	}
	for i := range messages.Len() {
		for all, n := messages.Get(i).Fields(), 0; n < all.Len(); n++ {
			if name := all.Get(n).FullName(); !seen[name] {
				t.Errorf("no recorded frame has %s: add one", name)
			}
		}
	}
}

func noteFields(m protoreflect.Message, seen map[protoreflect.FullName]bool) {
	for field, value := range m.Range {
		switch seen[field.FullName()] = true; {
		case field.Message() == nil || field.IsMap():
		case field.IsList():
			for i := range value.List().Len() {
				noteFields(value.List().Get(i).Message(), seen)
			}
		default:
			noteFields(value.Message(), seen)
		}
	}
}

func TestTheCallAreaOfVersion1(t *testing.T) {
	const lastRow = 256 + 1019*64
	bytes := make([]byte, 256<<20)
	for i, at := range []int{0, 8, 64, 72, 128, 136, 144, 152, lastRow, lastRow + 8, lastRow + 16, lastRow + 24, lastRow + 32, lastRow + 40, lastRow + 48} {
		binary.LittleEndian.PutUint64(bytes[at:], uint64(i+1))
	}
	copy(bytes[65536:], "\x0a\x06\x01\x02\x03\x04\x05\x06")
	a, call := AreaIn(bytes), &pb.Call{}
	got := []uint64{a.Plugin.state.Load(), a.Plugin.core.Load(), a.Host.state.Load(), a.Host.core.Load(), a.Operation, a.Epoch, a.Status, a.NotesSize}
	if !slices.Equal(got, []uint64{1, 2, 3, 4, 5, 6, 7, 8}) {
		t.Errorf("the header is read as %v", got)
	}
	if last := a.Ports[len(a.Ports)-1]; last != (Port{Segment: 9, Offset: 10, Size: 11, Len: 12, Index: 13, Count: 14, Reported: 15}) {
		t.Errorf("the last port is read as %+v", last)
	}
	if err := a.Notes(call); err != nil || !slices.Equal(call.Dropped, []uint64{1, 2, 3, 4, 5, 6}) {
		t.Errorf("the notes are read as %v (%v)", call, err)
	}
}

func TestTheConstantsOfVersion1(t *testing.T) {
	h := Handshake()
	got := []any{h.ProtocolVersion, h.MagicCookieKey, h.MagicCookieValue, SocketFD, AreaFD, AreaSize, Work, Flush, Done, Ended, Interrupted, Failed, quiet, rung, asleep}
	if want := []any{uint(1), "FLOWRUN_PLUGIN", "blocks", 3, 4, 256 << 20, 1, 2, 0, 1, 2, 3, 0, 1, 2}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
