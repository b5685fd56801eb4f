package endpoint

import (
	"fmt"
	"slices"
	"strings"

	"github.com/flowrun/flowrun/flow"
)

// unstated reports whether a value is a variable's way of saying nothing.
func unstated(value any) bool {
	return slices.Contains([]string{"", "0", "auto"}, strings.ToLower(strings.TrimSpace(fmt.Sprint(value))))
}

// Hertz is a rate or frequency that may be left empty.
type Hertz float64

// ParamType names the kind of value in a block's description.
func (Hertz) ParamType() string { return "number" }

// DecodeParam takes a number, or nothing.
func (h *Hertz) DecodeParam(value any) error {
	if *h = 0; unstated(value) {
		return nil
	}
	return flow.DecodeParam((*float64)(h), value)
}

// Format is an item type that may be left empty.
type Format flow.Type

// ParamType names the kind of value in a block's description.
func (Format) ParamType() string { return "item type" }

// DecodeParam takes an item type, or nothing.
func (f *Format) DecodeParam(value any) error {
	if *f = 0; unstated(value) {
		return nil
	}
	return flow.DecodeParam((*flow.Type)(f), value)
}

// MarshalText returns the type's name, or nothing.
func (f Format) MarshalText() ([]byte, error) {
	if f == 0 {
		return nil, nil
	}
	return flow.Type(f).MarshalText()
}
