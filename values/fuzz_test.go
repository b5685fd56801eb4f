package values_test

import (
	"testing"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/values"
	"github.com/flowrun/flowrun/values/valuepb"
)

// FuzzDecode holds that a value which has been read and written once no longer changes.
func FuzzDecode(f *testing.F) {
	wire := func(t testing.TB, value any) []byte {
		m, err := values.Encode(value)
		if err != nil {
			t.Skip(err) // nested deeper than a sender may
		}
		data, err := proto.MarshalOptions{Deterministic: true}.Marshal(m)
		if err != nil {
			t.Fatal(err)
		}
		return data
	}
	read := func(data []byte) (any, error) {
		var m valuepb.Value
		if err := proto.Unmarshal(data, &m); err != nil {
			return nil, err
		}
		return values.Decode(&m)
	}
	f.Add(wire(f, map[string]any{"a": []any{1, uint64(2), 0.5, 1i, "text", true, nil, time.Unix(1, 2), time.Second, int16(3), flow.CF32.Vector(2)}}))
	f.Add(wire(f, flow.At{Index: 1, Value: flow.Packet{Type: flow.I16, Payload: []byte("abcd"), Labels: []flow.Label{{Key: "k", Value: []float32{1}}}}}))
	f.Fuzz(func(t *testing.T, data []byte) {
		value, err := read(data)
		if err != nil {
			return
		}
		once := wire(t, value)
		if again, err := read(once); err != nil || string(wire(t, again)) != string(once) {
			t.Errorf("%#v came back as %#v, with %v", value, again, err)
		}
	})
}
