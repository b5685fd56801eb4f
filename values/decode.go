package values

import (
	"errors"
	"fmt"

	"google.golang.org/protobuf/reflect/protoregistry"

	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/values/valuepb"
)

// Decode returns the Go value that m stands for, which may share its memory.
func Decode(m *valuepb.Value) (any, error) {
	switch v := m.GetKind().(type) {
	case *valuepb.Value_Boolean:
		return v.Boolean, nil
	case *valuepb.Value_Integer:
		return int(v.Integer), nil
	case *valuepb.Value_Unsigned:
		return v.Unsigned, nil
	case *valuepb.Value_Number:
		return v.Number, nil
	case *valuepb.Value_Complex:
		return complex(v.Complex.GetReal(), v.Complex.GetImaginary()), nil
	case *valuepb.Value_Text:
		return v.Text, nil
	case *valuepb.Value_RawText:
		return string(v.RawText), nil
	case *valuepb.Value_Data:
		return v.Data, nil
	case *valuepb.Value_Time:
		return v.Time.AsTime(), nil
	case *valuepb.Value_Duration:
		return v.Duration.AsDuration(), nil
	case *valuepb.Value_List:
		return decodeList(v.List.GetValues())
	case *valuepb.Value_Map:
		return decodeMap(v.Map.GetEntries())
	case *valuepb.Value_Element:
		return decodeElements(v.Element, true)
	case *valuepb.Value_Elements:
		return decodeElements(v.Elements, false)
	case *valuepb.Value_ItemType:
		return decodeType(v.ItemType)
	case *valuepb.Value_Label:
		return decodeLabel(v.Label)
	case *valuepb.Value_Packet:
		return decodePacket(v.Packet)
	case *valuepb.Value_At:
		value, err := Decode(v.At.GetValue())
		return flow.At{Index: v.At.GetIndex(), Value: value}, err
	case *valuepb.Value_Custom:
		message, err := v.Custom.UnmarshalNew()
		if errors.Is(err, protoregistry.NotFound) {
			return v.Custom, nil
		}
		return message, err
	}
	if len(m.ProtoReflect().GetUnknown()) > 0 {
		return nil, errors.New("a value is of a kind that only a later flowrun knows")
	}
	return nil, nil
}

func decodeList(list []*valuepb.Value) (values []any, err error) {
	values = make([]any, len(list))
	for i, m := range list {
		if values[i], err = Decode(m); err != nil {
			return nil, err
		}
	}
	return values, nil
}

func decodeMap(entries map[string]*valuepb.Value) (values map[string]any, err error) {
	values = make(map[string]any, len(entries))
	for key, m := range entries {
		if values[key], err = Decode(m); err != nil {
			return nil, err
		}
	}
	return values, nil
}

func decodeType(name string) (t flow.Type, err error) {
	if name != "" {
		err = t.UnmarshalText([]byte(name))
	}
	return t, err
}

func decodeLabel(m *valuepb.Label) (flow.Label, error) {
	value, err := Decode(m.GetValue())
	return flow.Label{Index: m.GetIndex(), Key: m.GetKey(), Value: value}, err
}

func decodePacket(m *valuepb.Packet) (p flow.Packet, err error) {
	if p.Type, err = decodeType(m.GetType()); err != nil {
		return p, err
	}
	if p.Payload = m.GetPayload(); p.Type != 0 && len(p.Payload)%p.Type.Size() != 0 {
		return p, fmt.Errorf("a packet of %d bytes does not hold whole items of %s", len(p.Payload), p.Type)
	}
	for _, l := range m.GetLabels() {
		label, err := decodeLabel(l)
		if err != nil {
			return p, err
		}
		p.Labels = append(p.Labels, label)
	}
	if len(m.GetMetadata()) > 0 {
		p.Metadata, err = decodeMap(m.Metadata)
	}
	return p, err
}
