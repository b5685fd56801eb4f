package flow

import "github.com/flowrun/flowrun/internal/block/params"

// Param describes a parameter of a block, as its struct tags do.
type Param struct {
	Name     string
	Type     string // number, integer, complex, boolean, text, duration, path, item type, list, mapping…
	Unit     string
	Default  string
	Min, Max string
	Choices  []string
	Required bool
	Live     bool
	Doc      string
}

// Params describes the parameters of block, in the order of its fields.
func Params(block Block) []Param {
	var list []Param
	for _, p := range params.List(block) {
		list = append(list, Param(p))
	}
	return list
}

// Defaults gives each parameter of block that is zero the default that it has
// in a topology file, and returns block. Set a field afterwards to mean zero.
func Defaults[B Block](block B) B {
	params.SetDefaults(block)
	return block
}

// Path is a parameter that names a file. One written in a topology file is
// resolved against that file's folder, except "-".
type Path string

// ParamType names the kind of value in a block's description.
func (Path) ParamType() string { return "path" }

// ParamDecoder is a parameter type that has several written forms.
type ParamDecoder interface {
	// DecodeParam is given a string (a scalar as the user typed it), a []any
	// or map[string]any of such values, or any value that Go code passed.
	DecodeParam(value any) error
}

// DecodeParam stores a parameter's value in what dst points to, by the rules
// for blocks' fields: "2.4 MHz" is a number and [re, im] a complex one.
func DecodeParam(dst, value any) error { return params.Decode(dst, value) }
