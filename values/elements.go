package values

import (
	"fmt"
	"reflect"

	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/values/valuepb"
)

// element converts between one element type and its bytes.
type element struct {
	item   flow.Type
	goType reflect.Type
	bytes  func(slice any) []byte
	slice  func(data []byte) any
}

func elementOf[T flow.Element]() element {
	item := flow.TypeOf[T]()
	return element{
		item: item, goType: reflect.TypeFor[T](),
		bytes: func(slice any) []byte { return flow.Cast[byte](slice.([]T)) },
		slice: func(data []byte) any { // a copy, since data need not be aligned
			slice := make([]T, len(data)/item.Size())
			copy(flow.Cast[byte](slice), data)
			return slice
		},
	}
}

var elements = [...]element{
	elementOf[float32](), elementOf[float64](), elementOf[int8](), elementOf[uint8](),
	elementOf[int16](), elementOf[uint16](), elementOf[int32](), elementOf[uint32](),
	elementOf[int64](), elementOf[uint64](), elementOf[complex64](), elementOf[complex128](),
	elementOf[[2]uint8](), elementOf[[2]int8](), elementOf[[2]int16](), elementOf[[2]int32](),
}

// encodeElements returns nil unless v is an element or a slice of them.
func encodeElements(v reflect.Value) *valuepb.Value {
	for _, e := range elements {
		switch {
		case v.Kind() == reflect.Slice && v.Type().Elem() == e.goType:
			data := e.bytes(v.Convert(reflect.SliceOf(e.goType)).Interface())
			if e.item == flow.U8 {
				return &valuepb.Value{Kind: &valuepb.Value_Data{Data: data}}
			}
			return &valuepb.Value{Kind: &valuepb.Value_Elements{Elements: &valuepb.Elements{Type: e.item.String(), Data: data}}}
		case v.Kind() == e.goType.Kind() && v.CanConvert(e.goType):
			one := reflect.Append(reflect.Zero(reflect.SliceOf(e.goType)), v.Convert(e.goType))
			return &valuepb.Value{Kind: &valuepb.Value_Element{Element: &valuepb.Elements{Type: e.item.String(), Data: e.bytes(one.Interface())}}}
		}
	}
	return nil
}

func decodeElements(m *valuepb.Elements, single bool) (any, error) {
	for _, e := range elements {
		size := len(m.GetData())
		switch {
		case e.item.String() != m.GetType():
		case size%e.item.Size() != 0 || single && size != e.item.Size():
			return nil, fmt.Errorf("%d bytes do not suit %s, whose elements have %d", size, e.item, e.item.Size())
		case single:
			return reflect.ValueOf(e.slice(m.Data)).Index(0).Interface(), nil
		default:
			return e.slice(m.Data), nil
		}
	}
	return nil, fmt.Errorf("%q is no element type", m.GetType())
}
