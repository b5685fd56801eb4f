package pothos

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/flowrun/flowrun/flow"
)

// block is a Pothos block, and the parts that stand for it.
type block struct {
	*importer
	id, path string
	pos      flow.Position
	kind     *kind // nil where there is no equivalent
	disabled bool
	given    map[string]value // by property

	feeds   map[string][]wire // by input
	signals []wire            // that it sends
	wired   bool              // it has a stream or a message
	waiting int               // signals that it has yet to be given
	source  *block            // the designer of its taps

	started, absent bool
	name            string
	parts           []*part
	inputs          map[string][]port // by Pothos's names, of ports and of slots
	outputs         map[string]port
	streams         map[string]stream // by output, where not as input 0 is
	passes          bool              // output 0 is input 0
}

// stream is what is known of a wire's items.
type stream struct {
	item flow.Type
	rate float64
}

func (b *block) String() string { return fmt.Sprintf("%q (%s)", b.id, b.path) }

func (b *block) construct(args []value) {
	if b.kind == nil || b.isDisplay() {
		return
	}
	for i, v := range args {
		if i >= len(b.kind.args) {
			b.missingf(v.pos, "argument %d of %s", i+1, b)
			return
		}
		b.given[b.kind.args[i]] = v
	}
}

// call applies a setter, whose arguments are its fields in the table's order.
func (b *block) call(method string, args []value, pos flow.Position) {
	if b.kind == nil || b.isDisplay() {
		return
	}
	var properties []string
	for _, f := range b.kind.fields {
		if f.setter == method {
			properties = append(properties, f.property)
		}
	}
	switch {
	case len(properties) == 0 && b.kind.role == widget:
	case b.setsVariable(method):
		b.given[method] = list(args)
	case len(properties) == 0:
		b.missingf(pos, "%s of %s", method, b)
	case len(args) == 0 || len(args) > len(properties):
		b.missingf(pos, "%s of %s with %d arguments", method, b, len(args))
	default:
		for i, v := range args {
			b.given[properties[i]] = v
		}
	}
}

func (b *block) property(key string, v value) {
	if b.kind == nil || b.isDisplay() {
		return
	}
	if key = cmp.Or(b.kind.formerly[key], key); b.kind.field(key) != nil || slices.Contains(b.kind.args, key) || b.kind.role == widget {
		b.given[key] = v
	} else {
		b.missingf(v.pos, "the property %q of %s", key, b)
	}
}

// get returns a property, or what Pothos's constructor leaves there.
func (b *block) get(property string) value {
	if v, ok := b.given[property]; ok {
		return v
	}
	f := b.kind.field(property)
	if f == nil || f.initial == "" {
		b.report.Addf(b.pos, "give it one", "%s has no %s", b, property)
		return value{pos: b.pos}
	}
	left := mostValues
	v, _ := evaluate(f.initial, nil, &left)
	v.pos = b.pos
	return v
}

func (b *block) wrong(property string, v value, wanted string) {
	if _, given := b.given[property]; !given && v.data == nil {
		return // get has said so
	}
	hint := ""
	if v.cause != nil {
		hint = "it is taken as text, since " + v.cause.Error()
	}
	b.report.Addf(v.pos, hint, "%s of %s must be %s, not %q", property, b, wanted, oneLine(v.String()))
}

// number returns a real or complex property, with its formula.
func (b *block) number(property string) value {
	v := b.get(property)
	if _, ok := v.data.(complex128); !ok {
		b.wrong(property, v, "a number")
		return value{data: 1 + 0i, pos: v.pos}
	}
	return v
}

// The readers below give plain data, so they freeze the variables behind it.

func (b *block) real(property string) float64 {
	v := b.number(property).freeze()
	x, ok := v.real()
	if !ok || math.IsNaN(x) || math.IsInf(x, 0) {
		b.wrong(property, v, "a real number")
		return 1
	}
	return x
}

// whole drops a fraction, as Pothos does.
func (b *block) whole(property string, least, most int) int {
	x := math.Trunc(b.real(property))
	if x < float64(least) || x > float64(most) {
		b.wrong(property, b.get(property), fmt.Sprintf("from %d to %d", least, most))
		return max(least, 1)
	}
	return int(x)
}

func (b *block) text(property string) string { return b.get(property).freeze().String() }

func (b *block) flag(property string) bool {
	v := b.get(property).freeze()
	if _, ok := v.data.(bool); !ok && !v.is(0) && !v.is(1) {
		b.wrong(property, v, "true or false")
	}
	return truth(v)
}

func (b *block) list(property string) []value {
	v := b.get(property).freeze()
	items, ok := v.data.([]value)
	if !ok {
		b.wrong(property, v, "a list")
	}
	return items
}

func (b *block) numbers(property string) []complex128 {
	var numbers []complex128
	for _, item := range b.list(property) {
		z, ok := item.data.(complex128)
		if !ok {
			item.pos = b.get(property).pos
			b.wrong(property, item, "a list of numbers")
		}
		numbers = append(numbers, z)
	}
	return numbers
}

// count is a whole number that keeps its formula.
func (b *block) count(property string) value {
	v := b.number(property)
	if x, _ := v.real(); x != math.Trunc(x) {
		floor, _ := apply("floor", []value{v})
		floor.pos = v.pos
		return floor
	}
	return v
}

func (b *block) dtype() flow.Type { return b.typeOf("dtype", b.get("dtype")) }

func (b *block) typeOf(property string, v value) flow.Type {
	t, ok := parseDType(v.freeze().String())
	if !ok {
		v.cause = nil
		b.wrong(property, v, "a type that flowrun has, such as float32 or complex_int16")
		return flow.F32
	}
	return t
}

// refuse lists a property's value as having no equivalent, and so leaves the block out.
func (b *block) refuse(property string) {
	v := b.get(property)
	b.missingf(v.pos, "%s with %s %s", b, property, v)
	b.absent = true
}

// checkFields lists the settings that are given and not carried over.
func (b *block) checkFields() {
	for _, f := range b.kind.fields {
		v, given := b.given[f.property]
		if !given || f.to != unsupported && f.to != harmless {
			continue
		}
		text := v.freeze().String()
		switch name := cmp.Or(f.setter, f.property); {
		case text == strings.Trim(f.initial, `"`):
		case f.to == harmless:
			b.notef(v.pos, "%s(%s) of %s is left out", name, text, b)
		default:
			b.missingf(v.pos, "%s(%s) of %s", name, text, b)
		}
	}
}
