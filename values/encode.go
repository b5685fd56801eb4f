package values

import (
	"errors"
	"fmt"
	"reflect"
	"time"
	"unicode/utf8"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/anypb"
	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/values/valuepb"
)

// deepest bounds nesting, and so refuses a value that contains itself.
const deepest = 100

// Encode returns the protobuf form of value, which may share its memory.
func Encode(value any) (*valuepb.Value, error) { return encode(value, 0) }

func encode(value any, depth int) (m *valuepb.Value, err error) {
	if depth > deepest {
		return nil, errors.New("a value is nested more than 100 deep, or contains itself")
	}
	m = &valuepb.Value{}
	switch v := value.(type) {
	case nil:
	case time.Time:
		m.Kind = &valuepb.Value_Time{Time: timestamppb.New(v)}
	case time.Duration:
		m.Kind = &valuepb.Value_Duration{Duration: durationpb.New(v)}
	case flow.Type:
		m.Kind = &valuepb.Value_ItemType{ItemType: typeName(v)}
	case flow.Label:
		label := &valuepb.Label{Index: v.Index, Key: v.Key}
		label.Value, err = encode(v.Value, depth+1)
		m.Kind = &valuepb.Value_Label{Label: label}
	case flow.At:
		at := &valuepb.At{Index: v.Index}
		at.Value, err = encode(v.Value, depth+1)
		m.Kind = &valuepb.Value_At{At: at}
	case flow.Packet:
		return encodePacket(v, depth)
	case *anypb.Any:
		m.Kind = &valuepb.Value_Custom{Custom: v}
	case proto.Message:
		custom := &valuepb.Value_Custom{}
		custom.Custom, err = anypb.New(v)
		m.Kind = custom
	default:
		return encodeKind(reflect.ValueOf(value), depth)
	}
	return m, err
}

func encodeKind(v reflect.Value, depth int) (m *valuepb.Value, err error) {
	m = &valuepb.Value{}
	switch kind := v.Kind(); {
	case kind == reflect.Bool:
		m.Kind = &valuepb.Value_Boolean{Boolean: v.Bool()}
	case kind == reflect.Int:
		m.Kind = &valuepb.Value_Integer{Integer: v.Int()}
	case kind == reflect.Uint || kind == reflect.Uint64:
		m.Kind = &valuepb.Value_Unsigned{Unsigned: v.Uint()}
	case kind == reflect.Float64:
		m.Kind = &valuepb.Value_Number{Number: v.Float()}
	case kind == reflect.Complex128:
		m.Kind = &valuepb.Value_Complex{Complex: &valuepb.Complex{Real: real(v.Complex()), Imaginary: imag(v.Complex())}}
	case kind == reflect.String && utf8.ValidString(v.String()):
		m.Kind = &valuepb.Value_Text{Text: v.String()}
	case kind == reflect.String:
		m.Kind = &valuepb.Value_RawText{RawText: []byte(v.String())}
	case kind == reflect.Pointer && v.IsNil():
	case kind == reflect.Pointer:
		return encode(v.Elem().Interface(), depth+1)
	case kind == reflect.Map && v.Type().Key().Kind() == reflect.String:
		entries := &valuepb.Map{}
		entries.Entries, err = encodeMap(v, depth)
		m.Kind = &valuepb.Value_Map{Map: entries}
	default:
		if m := encodeElements(v); m != nil {
			return m, nil
		}
		return encodeList(v, depth)
	}
	return m, err
}

func encodeList(v reflect.Value, depth int) (_ *valuepb.Value, err error) {
	if v.Kind() != reflect.Slice && v.Kind() != reflect.Array {
		return nil, fmt.Errorf("a %s cannot leave its process: send a map[string]any or a protobuf message", v.Type())
	}
	list := &valuepb.List{Values: make([]*valuepb.Value, v.Len())}
	for i := range list.Values {
		if list.Values[i], err = encode(v.Index(i).Interface(), depth+1); err != nil {
			return nil, err
		}
	}
	return &valuepb.Value{Kind: &valuepb.Value_List{List: list}}, nil
}

func encodeMap(v reflect.Value, depth int) (entries map[string]*valuepb.Value, err error) {
	entries = make(map[string]*valuepb.Value, v.Len())
	for key, value := range v.Seq2() {
		if entries[key.String()], err = encode(value.Interface(), depth+1); err != nil {
			return nil, err
		}
	}
	return entries, nil
}

func encodePacket(p flow.Packet, depth int) (_ *valuepb.Value, err error) {
	m := &valuepb.Packet{Type: typeName(p.Type), Payload: p.Payload}
	if m.Metadata, err = encodeMap(reflect.ValueOf(p.Metadata), depth); err != nil {
		return nil, err
	}
	for _, l := range p.Labels {
		label, err := encode(l, depth+1)
		if err != nil {
			return nil, err
		}
		m.Labels = append(m.Labels, label.GetLabel())
	}
	return &valuepb.Value{Kind: &valuepb.Value_Packet{Packet: m}}, nil
}

func typeName(t flow.Type) string {
	if t == 0 {
		return ""
	}
	return t.String()
}
