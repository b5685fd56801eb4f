package values_test

import (
	"encoding/hex"
	"math"
	"reflect"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/wrapperspb"

	"github.com/flowrun/flowrun/flow"
)

// version1 has each kind of value as protoc encoded it. Rows may be added, and never changed.
var version1 = []struct {
	frame string
	value any
}{
	{"", nil},
	{"0801", true},
	{"1005", -3},
	{"18ffffffffffffffffff01", uint64(math.MaxUint64)},
	{"21000000000000f83f", 1.5},
	{"2a1209000000000000f03f1100000000000000c0", 1 - 2i},
	{"3202c3a9", "é"},
	{"3a01ff", "\xff"},
	{"42020102", []byte{1, 2}},
	{"4a08088094ebdc031007", time.Unix(1e9, 7).UTC()},
	{"521608ffffffffffffffffff011080b6ca91feffffffff01", -1500 * time.Millisecond},
	{"5a060a0210020a00", []any{1, nil}},
	{"62090a070a016112020800", map[string]any{"a": false}},
	{"7a07636633325b385d", flow.CF32.Vector(8)},
	{"82010b080512036761701a021804", flow.Label{Index: 5, Key: "gap", Value: uint64(4)}},
	{"8a011b0a03693136120201021a070a016e120210022207080112016b1a00", flow.Packet{Type: flow.I16, Payload: []byte{1, 2}, Metadata: map[string]any{"n": 1}, Labels: []flow.Label{{Index: 1, Key: "k"}}}},
	{"92010708091203320178", flow.At{Index: 9, Value: "x"}},
	{"9a01340a2e747970652e676f6f676c65617069732e636f6d2f676f6f676c652e70726f746f6275662e496e74333256616c756512020807", wrapperspb.Int32(7)},
	{"6a0b0a0366333212040000c03f", float32(1.5)},
	{"6a070a0269381201fe", int8(-2)},
	{"6a070a0275381201c8", uint8(200)},
	{"6a090a036931361202feff", int16(-2)},
	{"6a090a0375313612020102", uint16(513)},
	{"6a0b0a036933321204feffffff", int32(-2)},
	{"6a0b0a03753332120401020000", uint32(513)},
	{"6a0f0a036936341208feffffffffffffff", int64(-2)},
	{"6a100a046366333212080000803f000000c0", complex64(1 - 2i)},
	{"6a090a0363753812020102", [2]uint8{1, 2}},
	{"6a090a03636938120201fe", [2]int8{1, -2}},
	{"6a0c0a046369313612040100feff", [2]int16{1, -2}},
	{"6a100a0463693332120801000000feffffff", [2]int32{1, -2}},
	{"72170a036636341210000000000000f03f00000000000000c0", []float64{1, -2}},
	{"720f0a0375363412080102000000000000", []uint64{513}},
	{"72180a04636636341210000000000000f03f00000000000000c0", []complex128{1 - 2i}},
}

func TestVersion1IsReadAndWritten(t *testing.T) {
	const laterField = "c03e01" // number 1000
	for _, c := range version1 {
		if got := hex.EncodeToString(marshal(t, c.value)); got != c.frame {
			t.Errorf("%#v is written as %s, want %s", c.value, got, c.frame)
		}
		for _, text := range []string{c.frame, c.frame + laterField} {
			frame, _ := hex.DecodeString(text)
			got, err := unmarshal(frame)
			same := reflect.DeepEqual(got, c.value)
			if m, ok := got.(proto.Message); ok {
				same = proto.Equal(m, c.value.(proto.Message))
			}
			if laterKind := text == laterField; !same || laterKind != (err != nil) {
				t.Errorf("%s is read as %#v (%v), want %#v", text, got, err, c.value)
			}
		}
	}
}
