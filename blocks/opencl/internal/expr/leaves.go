package expr

import (
	"fmt"
	"maps"
	"math"
	"math/big"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/flowrun/flowrun/blocks/opencl/internal/clc"
	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/internal/block/params"
	"github.com/flowrun/flowrun/internal/diag/suggest"
)

var namesOfPi = []string{"pi", "M_PI", "M_PI_F"}

func (c *compiler) leaf(n *node) value {
	switch {
	case n.Kind == clc.Number:
		return c.number(n)
	case n.Text == "x" && c.in.IsComplex():
		return c.byParts("%s", value{code: "x", kind: complexNumber})
	case n.Text == "x" && c.in.IsFloat():
		return c.let(realNumber, "x")
	case n.Text == "x" || n.Text == "n":
		return c.let(integer, "%s", n.Text)
	}
	if name, ok := c.argument(n.Text); ok {
		return c.pass(name, kindOf(c.given[name]), false)
	}
	if slices.Contains(namesOfPi, n.Text) {
		v := c.literal(n, math.Pi)
		v.terms = []term{{k: pi}}
		return v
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
		v := c.let(integer, "%dUL", i)
		v.terms = []term{{k: new(big.Rat).SetUint64(i)}}
		return v
	}
	imaginary := strings.ContainsAny(text[len(text)-1:], "ij")
	f, err := params.Float(strings.TrimRight(text, "fFij"))
	if err != nil {
		return c.fail(n, err.Error(), "")
	}
	v := c.literal(n, f).equalTo(f)
	if imaginary {
		v = c.let(complexNumber, "(%s)(0, %s)", c.typeOf(complexNumber), v.code).equalTo(f)
		v.terms[0].imaginary = true
	}
	return v
}

func (c *compiler) literal(n *node, f float64) value {
	if c.double() {
		return value{code: strconv.FormatFloat(f, 'e', -1, 64), kind: realNumber}
	}
	if f > math.MaxFloat32 {
		return c.fail(n, n.Text+" is too large for a 32-bit float", "")
	}
	return value{code: strconv.FormatFloat(f, 'e', -1, 32) + "f", kind: realNumber}
}

// argument finds a name in args, as written or else in another letter case.
func (c *compiler) argument(name string) (string, bool) {
	if name == "x" || name == "n" {
		return "", false
	}
	return suggest.Match(name, slices.Collect(maps.Keys(c.given)))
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
	v := c.constant(decoded.Elem().Interface(), k)
	if f, err := params.Float(c.given[name]); err == nil {
		return v.equalTo(f)
	}
	return v
}

func (c *compiler) constant(v any, k kind) value {
	name := fmt.Sprint("a", len(c.args))
	c.args[name] = v
	return value{code: name, kind: k}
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
