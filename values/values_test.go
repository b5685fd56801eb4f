package values_test

import (
	"bytes"
	"math"
	"reflect"
	"strings"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/anypb"
	"google.golang.org/protobuf/types/known/wrapperspb"

	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/values"
	"github.com/flowrun/flowrun/values/valuepb"
)

func marshal(t *testing.T, value any) []byte {
	t.Helper()
	m, err := values.Encode(value)
	if err != nil {
		t.Fatal(err)
	}
	data, err := proto.Marshal(m)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func unmarshal(data []byte) (any, error) {
	var m valuepb.Value
	if err := proto.Unmarshal(data, &m); err != nil {
		return nil, err
	}
	return values.Decode(&m)
}

func cross(t *testing.T, value any) any {
	t.Helper()
	back, err := unmarshal(marshal(t, value))
	if err != nil {
		t.Fatal(err)
	}
	return back
}

func TestValuesComeBackAsTheyWent(t *testing.T) {
	for _, value := range []any{
		nil, true, false, 0, math.MinInt, uint64(math.MaxUint64), int64(-5), int8(-3), uint8(200), float32(0.1), math.Inf(-1),
		complex(1, -2), complex64(3i), [2]int16{-1, 2}, "", "é", "\xff\x00", []byte{1, 2}, time.Unix(1e9, 7).UTC(), -time.Minute,
		[]float32{}, []float64{1, 2}, []complex64{1i}, [][2]uint8{{1, 2}, {3, 4}}, []any{1, "a", nil, []any{}},
		map[string]any{"a": map[string]any{"b": 1.5}}, flow.CF32.Vector(8), flow.Type(0), flow.At{Index: 1 << 60, Value: 2.5},
		flow.Packet{}, flow.Packet{
			Type: flow.I16, Payload: []byte{1, 2}, Metadata: map[string]any{"snr": 3.0},
			Labels: []flow.Label{{Index: 1, Key: "gap", Value: uint64(4)}},
		},
	} {
		if got := cross(t, value); !reflect.DeepEqual(got, value) {
			t.Errorf("%#v came back as %#v", value, got)
		}
	}
}

func TestOtherTypesComeBackAsWhatTheyStandFor(t *testing.T) {
	type taps []float32
	for _, c := range [][2]any{
		{flow.Path("a"), "a"}, {taps{1}, []float32{1}}, {[]string{"a"}, []any{"a"}}, {[3]int{1, 2, 3}, []any{1, 2, 3}},
		{map[string]int{"a": 1}, map[string]any{"a": 1}}, {new(2.5), 2.5}, {(*int)(nil), nil}, {&flow.Packet{}, flow.Packet{}},
	} {
		if got := cross(t, c[0]); !reflect.DeepEqual(got, c[1]) {
			t.Errorf("%#v came back as %#v", c[0], got)
		}
	}
}

// The bytes follow from the protobuf encoding rules: field 14, then its type and data.
func TestTheFormIsFixed(t *testing.T) {
	want := []byte("\x72\x0b\x0a\x03i16\x12\x04\x01\x00\xfe\xff")
	if got := marshal(t, []int16{1, -2}); !bytes.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestUsersMessages(t *testing.T) {
	unknown := &anypb.Any{TypeUrl: "type.googleapis.com/radio.Frame", Value: []byte{8, 1}}
	for _, message := range []proto.Message{wrapperspb.String("own"), unknown} {
		if got := cross(t, message).(proto.Message); !proto.Equal(got, message) {
			t.Errorf("%v came back as %v", message, got)
		}
	}
}

func TestRefusals(t *testing.T) {
	loop := map[string]any{}
	loop["self"] = loop
	for want, value := range map[string]any{"contains itself": loop, "struct {} cannot leave": []any{struct{}{}}, "map[int]int": map[int]int{}} {
		if _, err := values.Encode(value); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	for want, data := range map[string]string{
		"3 bytes": "\x72\x0a\x0a\x03i16\x12\x03abc", "0 bytes": "\x6a\x05\x0a\x03i16", "no element type": "\x72\x00", "later flowrun": "\xf8\x07\x01",
	} {
		if _, err := unmarshal([]byte(data)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
