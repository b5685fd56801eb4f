package wire

import (
	"bytes"
	"reflect"
	"slices"
	"testing"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/anypb"

	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/values/valuepb"
)

// A field added to flow.Shape must cross too, or be named here.
func TestEveryFieldOfAShapeCrosses(t *testing.T) {
	local := []string{"Parallel"}
	for field := range reflect.TypeFor[flow.Shape]().Fields() {
		var s, back flow.Setup
		if v := reflect.ValueOf(&s.Shape).Elem().FieldByIndex(field.Index); v.Kind() == reflect.Bool {
			v.SetBool(true)
		} else if v.Kind() == reflect.Slice {
			v.Set(reflect.ValueOf([]int{7, 8}))
		} else {
			v.Set(reflect.ValueOf(7).Convert(v.Type()))
		}
		DecodeShape(&back, EncodeShape(&s))
		if crossed := reflect.DeepEqual(back, s); crossed == slices.Contains(local, field.Name) {
			t.Errorf("%s crossed: %v", field.Name, crossed)
		}
	}
}

func TestFieldsAreCountedInsideAnAny(t *testing.T) {
	empties := bytes.Repeat([]byte{0x0a, 0}, mostFields+1)
	for url, refused := range map[string]bool{"x/flowrun.values.v1.List": true, "x/never.Decoded": false} {
		frame, _ := proto.Marshal(&valuepb.Value{Kind: &valuepb.Value_Custom{Custom: &anypb.Any{TypeUrl: url, Value: empties}}})
		if err := Unmarshal(frame, &valuepb.Value{}); (err != nil) != refused {
			t.Errorf("%s gives %v", url, err)
		}
	}
}
