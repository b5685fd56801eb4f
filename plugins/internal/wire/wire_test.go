package wire

import (
	"reflect"
	"slices"
	"testing"
	"unsafe"

	"github.com/flowrun/flowrun/flow"
)

// A field added to flow.Shape must cross too, or be named here.
func TestEveryFieldOfAShapeCrosses(t *testing.T) {
	local := []string{"Parallel"}
	for field := range reflect.TypeFor[flow.Shape]().Fields() {
		var s flow.Shape
		if v := reflect.ValueOf(&s).Elem().FieldByIndex(field.Index); v.Kind() == reflect.Bool {
			v.SetBool(true)
		} else {
			v.Set(reflect.ValueOf(7).Convert(v.Type()))
		}
		if crossed := DecodeShape(EncodeShape(s)) == s; crossed == slices.Contains(local, field.Name) {
			t.Errorf("%s crossed: %v", field.Name, crossed)
		}
	}
}

func TestTheAreaIsLaidOutAsDocumented(t *testing.T) {
	var a *Area
	got := []uintptr{
		unsafe.Offsetof(a.Host), unsafe.Offsetof(a.Host.core), unsafe.Offsetof(a.Operation), unsafe.Offsetof(a.Epoch), unsafe.Offsetof(a.Status),
		unsafe.Offsetof(a.NotesSize), unsafe.Offsetof(a.Ports), unsafe.Sizeof(a.Ports[0]), unsafe.Offsetof(a.Ports[0].Count), unsafe.Offsetof(a.notes), unsafe.Sizeof(*a),
	}
	if want := []uintptr{64, 8, 128, 136, 144, 152, 256, 64, 40, 65536, 256 << 20}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
