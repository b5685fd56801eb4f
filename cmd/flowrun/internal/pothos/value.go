package pothos

import (
	"math"
	"math/cmplx"
	"slices"
	"strconv"
	"strings"

	"github.com/flowrun/flowrun/flow"
)

// value is what an expression gives. Beside its data it keeps, where our own
// expressions can say it, the formula by which it follows from variables.
type value struct {
	data    any // nil, complex128, bool, string, []value or mapping
	formula string
	binding int         // of the formula's outermost operator
	uses    []*variable // in the formula
	size    int         // of the elements within
	pos     flow.Position
	cause   error // why text was not taken as an expression
}

type mapping []entry

type entry struct {
	key string
	value
}

// variable is an entry under vars.
type variable struct {
	name, comment string
	value         value
	// frozen says that somewhere its value has been written out, so that a
	// later --set would not reach there.
	frozen bool
}

// How tightly operators bind, as in muparserx.
const (
	bindChoice = iota + 1
	bindOr
	bindAnd
	bindBitOr
	bindBitAnd
	bindEqual
	bindOrder
	bindShift
	bindSum
	bindProduct
	bindSign
	bindPower
	bindWord
)

// longestFormula keeps within the limit of a topology's expressions.
const longestFormula = 900

func number(x float64) value { return value{data: complex(x, 0)} }

func list(items []value) value {
	v := value{data: items}
	for _, item := range items {
		v.size += 1 + item.size
	}
	return v
}

func (v value) real() (float64, bool) {
	z, ok := v.data.(complex128)
	return real(z), ok && imag(z) == 0
}

// freeze returns v without its formula, and marks the variables in that.
func (v value) freeze() value {
	for _, u := range v.uses {
		if !u.frozen {
			u.frozen = true
			u.value.freeze()
		}
	}
	switch data := v.data.(type) {
	case []value:
		for _, item := range data {
			item.freeze()
		}
	case mapping:
		for _, e := range data {
			e.freeze()
		}
	}
	v.formula, v.uses = "", nil
	return v
}

// operand writes v where an operator of that binding takes it.
func (v value) operand(binding int) string {
	text, own := v.formula, v.binding
	if x, _ := v.real(); text == "" {
		if text, own = formatReal(x), bindWord; math.Signbit(x) {
			own = bindSign
		}
	}
	if own < binding {
		return "(" + text + ")"
	}
	return text
}

// derive returns the result of an operation. It keeps the formula only if that
// is not empty, uses a variable, and has real operands and a real result.
func derive(data any, formula string, binding int, operands ...value) value {
	v := value{data: data, formula: formula, binding: binding}
	x, keep := v.real()
	keep = keep && formula != "" && len(formula) <= longestFormula && !math.IsInf(x, 0) && !math.IsNaN(x)
	for _, o := range operands {
		x, isReal := o.real()
		keep = keep && isReal && !math.IsInf(x, 0) && !math.IsNaN(x)
		v.uses = append(v.uses, o.uses...)
	}
	if keep && slices.ContainsFunc(operands, func(o value) bool { return o.formula != "" }) {
		return v
	}
	return v.freeze()
}

// arithmetic applies + - * / % or ^ to two numbers.
func arithmetic(a value, op string, b value) value {
	x, _ := a.data.(complex128)
	y, _ := b.data.(complex128)
	var z complex128
	binding := bindProduct
	switch op {
	case "+":
		z, binding = x+y, bindSum
	case "-":
		z, binding = x-y, bindSum
	case "*":
		z = x * y
	case "/":
		z = x / y
	case "%":
		z = complex(math.Mod(real(x), real(y)), 0)
	case "^":
		if z = complex(math.Pow(real(x), real(y)), 0); imag(x) != 0 || imag(y) != 0 || cmplx.IsNaN(z) {
			z = cmplx.Pow(x, y)
		}
		return derive(z, a.operand(bindWord)+" ** "+b.operand(bindWord), bindPower, a, b)
	}
	return derive(z, a.operand(binding)+" "+op+" "+b.operand(binding+1), binding, a, b)
}

// times is a product that leaves out a factor of 1.
func times(a, b value) value {
	switch {
	case a.is(1):
		return b
	case b.is(1):
		return a
	}
	return arithmetic(a, "*", b)
}

// plus is a sum that leaves out a term of 0.
func plus(a, b value) value {
	switch {
	case a.is(0):
		return b
	case b.is(0):
		return a
	}
	return arithmetic(a, "+", b)
}

// is reports whether v is that number whatever the variables are.
func (v value) is(z complex128) bool { return v.formula == "" && v.data == z }

// formatReal gives the fewest digits that keep x.
func formatReal(x float64) string {
	if x == math.Trunc(x) && math.Abs(x) < 1e15 {
		return strconv.FormatInt(int64(x), 10)
	}
	return strconv.FormatFloat(x, 'g', -1, 64)
}

// String gives the data alone, for messages and comparisons.
func (v value) String() string {
	var words []string
	switch data := v.data.(type) {
	case string:
		return data
	case bool:
		return strconv.FormatBool(data)
	case complex128:
		if imag(data) == 0 {
			return formatReal(real(data))
		}
		return strconv.FormatComplex(data, 'g', -1, 128)
	case []value:
		for _, item := range data {
			words = append(words, item.String())
		}
		return "[" + strings.Join(words, ", ") + "]"
	case mapping:
		for _, e := range data {
			words = append(words, e.key+": "+e.String())
		}
		return "{" + strings.Join(words, ", ") + "}"
	}
	return ""
}
