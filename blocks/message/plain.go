package message

import (
	"encoding"
	"encoding/json"
	"fmt"
	"reflect"

	"github.com/flowrun/flowrun/flow"
)

// plain returns a message as float64, bool, string, []any and map[string]any.
func plain(message any) any {
	switch m := message.(type) {
	case nil, float64, bool, string:
		return m
	case flow.Label:
		return map[string]any{"index": float64(m.Index), "key": m.Key, "value": plain(m.Value)}
	case flow.At:
		return map[string]any{"index": float64(m.Index), "value": plain(m.Value)}
	case flow.Packet:
		return map[string]any{"type": m.Type.String(), "items": elements(m), "metadata": plain(m.Metadata), "labels": plain(m.Labels)}
	case json.Marshaler, encoding.TextMarshaler:
		return viaJSON(m)
	}
	v := reflect.ValueOf(message)
	switch kind := v.Kind(); {
	case v.CanInt() || v.CanUint() || v.CanFloat():
		return v.Convert(reflect.TypeFor[float64]()).Float()
	case v.CanComplex():
		return map[string]any{"re": real(v.Complex()), "im": imag(v.Complex())}
	case kind == reflect.Slice || kind == reflect.Array:
		list := make([]any, v.Len())
		for i := range list {
			list[i] = plain(v.Index(i).Interface())
		}
		return list
	case kind == reflect.Map:
		mapping := make(map[string]any, v.Len())
		for key, value := range v.Seq2() {
			mapping[fmt.Sprint(key)] = plain(value.Interface())
		}
		return mapping
	}
	return viaJSON(message)
}

// viaJSON gives a user's own type the form that it has chosen for itself.
func viaJSON(message any) (form any) {
	if text, err := json.Marshal(message); err != nil || json.Unmarshal(text, &form) != nil {
		return fmt.Sprintf("%+v", message)
	}
	return form
}

var partsOf = map[flow.Type]func([]byte) []any{
	flow.F32: parts[float32], flow.F64: parts[float64], flow.I8: parts[int8], flow.U8: parts[uint8], flow.I16: parts[int16],
	flow.U16: parts[uint16], flow.I32: parts[int32], flow.U32: parts[uint32], flow.I64: parts[int64], flow.U64: parts[uint64],
}

func parts[T float32 | float64 | int8 | uint8 | int16 | uint16 | int32 | uint32 | int64 | uint64](payload []byte) []any {
	values := flow.Cast[T](payload)
	list := make([]any, len(values))
	for i, x := range values {
		list[i] = float64(x)
	}
	return list
}

// elements returns a packet's payload, with vectors flattened.
func elements(p flow.Packet) []any {
	read := partsOf[p.Type.Part()]
	if read == nil {
		read = parts[uint8]
	}
	list := read(p.Payload)
	if !p.Type.IsComplex() {
		return list
	}
	for i := range len(list) / 2 {
		list[i] = map[string]any{"re": list[2*i], "im": list[2*i+1]}
	}
	return list[:len(list)/2]
}
