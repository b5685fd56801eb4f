package expr

import (
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/flowrun/flowrun/blocks/opencl/internal/clc"
	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/internal/params"
)

var constants = map[string]float64{"pi": math.Pi, "M_PI": math.Pi, "M_PI_F": math.Pi}

func (c *compiler) leaf(n *node) value {
	switch {
	case n.Kind == clc.Number:
		return c.number(n)
	case n.Text == "n":
		return c.let(integer, "n")
	case n.Text == "x":
		switch {
		case c.in.IsComplex():
			return c.byParts("%s", value{"x", complexNumber})
		case c.in.IsFloat():
			return c.let(realNumber, "x")
		}
		return c.let(integer, "x")
	}
	if name, ok := c.argument(n.Text); ok {
		return c.pass(name, kindOf(c.given[name]), false)
	}
	if f, ok := constants[n.Text]; ok {
		return c.literal(n, f)
	}
	return c.unknown(n, "name", append([]string{"x", "n", "pi"}, slices.Sorted(maps.Keys(c.given))...))
}

// number reads C's spellings, a topology's (2.4M), and imaginary ones (2i).
func (c *compiler) number(n *node) value {
	text := n.Text
	digits, base := strings.TrimRight(text, "uUlL"), 10 // a leading zero does not mean octal
	if len(text) > 2 && strings.ContainsAny(text[1:2], "xXbB") {
		base = 0
	}
	if i, err := strconv.ParseUint(digits, base, 64); err == nil && (i <= math.MaxInt64 || c.types[integer] == flow.U64) {
		return c.let(integer, "%dUL", i)
	}
	imaginary := strings.ContainsAny(text[len(text)-1:], "ij")
	f, err := params.Float(strings.TrimRight(text, "fFij"))
	if err != nil {
		return c.fail(n, err.Error(), "")
	}
	v := c.literal(n, f)
	if imaginary {
		return c.let(complexNumber, "(%s)(0, %s)", c.typeOf(complexNumber), v.code)
	}
	return v
}

func (c *compiler) literal(n *node, f float64) value {
	if c.types[realNumber] == flow.F64 {
		return value{strconv.FormatFloat(f, 'e', -1, 64), realNumber}
	}
	if f > math.MaxFloat32 {
		return c.fail(n, n.Text+" is too large for a 32-bit float", "")
	}
	return value{strconv.FormatFloat(f, 'e', -1, 32) + "f", realNumber}
}

// argument finds a name in args, as written or else in another letter case.
func (c *compiler) argument(name string) (string, bool) {
	if name == "x" || name == "n" {
		return "", false
	}
	if _, ok := c.given[name]; ok {
		return name, true
	}
	similar := slices.DeleteFunc(slices.Collect(maps.Keys(c.given)), func(given string) bool { return !strings.EqualFold(given, name) })
	if len(similar) != 1 {
		return "", false
	}
	return similar[0], true
}

// kindOf never says integer, so that a gain that goes from 2 to 2.5 while the
// block runs changes neither the code nor the output's type.
func kindOf(given any) kind {
	if v := reflect.ValueOf(given); v.CanComplex() || v.Kind() == reflect.Slice || v.Kind() == reflect.Array {
		return complexNumber
	}
	return realNumber
}

var goTypes = map[flow.Type]reflect.Type{
	flow.I64: reflect.TypeFor[int64](), flow.U64: reflect.TypeFor[uint64](),
	flow.F32: reflect.TypeFor[float32](), flow.F64: reflect.TypeFor[float64](),
	flow.CF32: reflect.TypeFor[complex64](), flow.CF64: reflect.TypeFor[complex128](),
}

// pass makes an argument of the formula from one in args.
func (c *compiler) pass(name string, k kind, table bool) value {
	t, hint := goTypes[c.types[k]], ""
	if table {
		t = reflect.SliceOf(t)
	} else if k == complexNumber {
		hint = fmt.Sprintf("a complex value is [re, im], and a table is indexed, as in %s[n]", name)
	}
	decoded := reflect.New(t)
	if err := flow.DecodeParam(decoded.Interface(), c.given[name]); err != nil {
		c.failArg(name, fmt.Sprintf("the argument %q: %v", name, err), hint)
	}
	c.used[name] = true
	return c.constant(decoded.Elem().Interface(), k)
}

func (c *compiler) constant(v any, k kind) value {
	name := fmt.Sprint("a", len(c.args))
	c.args[name] = v
	return value{name, k}
}

// lookup wraps its index, so that no value reads outside the table.
func (c *compiler) lookup(n *node) value {
	index := c.whole(n, n.operands[0])
	name, ok := c.argument(n.Text)
	if !ok {
		return c.unknown(n, "table", slices.Sorted(maps.Keys(c.given)))
	}
	list := reflect.ValueOf(c.given[name])
	if list.Kind() != reflect.Slice && list.Kind() != reflect.Array || list.Len() == 0 {
		c.used[name] = true
		return c.fail(n, fmt.Sprintf("%s is indexed, so it must be a list of at least one value", name), "")
	}
	k := realNumber
	for i := range list.Len() {
		k = max(k, kindOf(list.Index(i).Interface()))
	}
	table, length := c.pass(name, k, true), c.constant(int64(list.Len()), integer)
	at := c.let(integer, "%s %% %s", index.code, length.code)
	return c.let(k, "%s[(long)%s < 0 ? %[2]s + %s : %[2]s]", table.code, at.code, length.code)
}
