package pothos

import (
	"path"
	"slices"
	"strings"
)

// role is what a kind of block is to the importer.
type role int

const (
	filter role = iota
	source
	sink
	display
	// The rest only send signals.
	widget
	evaluator
	designer
)

// kind is the table of one Pothos block.
type kind struct {
	role     role
	args     []string // the properties that its constructor takes, in order
	fields   []field
	formerly map[string]string // earlier names of properties
	signals  []string
	write    func(*chain)
}

// field is a property, and the setter that gives it. Fields with the same
// setter are its arguments, in order.
type field struct {
	property, setter string
	initial          string // an expression; empty where a value is required
	to               string // our parameter, or one of the marks below
}

const (
	computed    = ""             // the kind's write function reads it
	inert       = "(inert)"      // it cannot change a result
	harmless    = "(noted)"      // another value than the initial one is noted
	unsupported = "(no meaning)" // another value than the initial one is missing
)

func (k *kind) field(property string) *field {
	if i := slices.IndexFunc(k.fields, func(f field) bool { return f.property == property }); i >= 0 {
		return &k.fields[i]
	}
	return nil
}

// direct returns the parameters that the table maps one to one.
func (b *block) direct() []entry {
	var params []entry
	for _, f := range b.kind.fields {
		if f.to == computed || f.to[0] == '(' {
			continue
		}
		switch v := b.get(f.property); {
		case f.to == "items":
			params = append(params, entry{f.to, b.count(f.property)})
		case v.formula == "" && f.initial == `""` && v.data == "":
		case f.initial == `""` || f.initial == "false":
			params = append(params, entry{f.to, v})
		default:
			params = append(params, entry{f.to, b.number(f.property)})
		}
	}
	return params
}

// as writes a block that is one of ours under another name.
func as(blockType string) func(*chain) {
	return func(c *chain) { c.then("", blockType, c.direct()...) }
}

// kindOf finds a block's table, also under its older paths.
func kindOf(blockPath string) *kind {
	folder, name := path.Split(blockPath)
	switch {
	case folder == "/plotters/" || blockPath == "/widgets/text_display" || blockPath == "/blocks/message_printer":
		return &kind{role: display}
	case folder == "/widgets/" && name != "chat_box" && name != "push_button":
		return &kind{role: widget, signals: []string{"valueChanged", "toggled"}, fields: []field{
			{"value", "setValue", "", computed}, {"title", "setTitle", `""`, inert},
		}}
	case folder == "/sdr/":
		blockPath = "/soapy/" + name
	case blockPath == "/blocks/transform_signal":
		blockPath = "/blocks/evaluator"
	}
	for _, kinds := range []map[string]*kind{streamKinds, mathKinds, filterKinds, deviceKinds} {
		if k := kinds[blockPath]; k != nil {
			return k
		}
	}
	if folder == "/blocks/" {
		return kindOf("/comms/" + name)
	}
	return nil
}

func args(names string) []string { return strings.Fields(names) }

var dtypeOnly = args("dtype")
