package expr

import (
	"math/big"
	"slices"
	"strconv"
	"strings"
)

// A float cannot hold a phase that grows with n. So beside its code, a value
// keeps its form as a polynomial, with exact coefficients, and a periodic
// function takes the whole turns out of each term in integer arithmetic.

// term is a constant times some variables of the generated code.
type term struct {
	k               *big.Rat
	imaginary       bool
	integers, reals []string
	grows           bool // one of its variables does
}

const (
	mostTerms   = 32
	mostFactors = 8
)

var (
	pi, _   = new(big.Rat).SetString("3.14159265358979323846264338327950288419716939937510582097494")
	twoPi   = new(big.Rat).Add(pi, pi)
	one     = big.NewRat(1, 1)
	two     = big.NewRat(2, 1)
	periods = map[string]*big.Rat{"sin": twoPi, "cos": twoPi, "tan": twoPi, "cexpi": twoPi, "sinpi": two, "cospi": two}
)

// equalTo returns v, known to be a constant. It takes f for the decimal that
// was written, so that 0.1 is a tenth.
func (v value) equalTo(f float64) value {
	if k, finite := new(big.Rat).SetString(strconv.FormatFloat(f, 'e', -1, 64)); finite {
		v.terms = []term{{k: k}}
	}
	return v
}

// polynomial returns nil for a complex value of no known form.
func (v value) polynomial() []term {
	switch {
	case v.terms != nil || v.kind == complexNumber:
		return v.terms
	case v.kind == integer:
		return []term{{k: one, integers: []string{v.code}, grows: v.grows}}
	}
	return []term{{k: one, reals: []string{v.code}, grows: v.grows}}
}

func (t term) factors() int { return len(t.integers) + len(t.reals) }

func (t term) times(u term) term {
	k := new(big.Rat).Mul(t.k, u.k)
	if t.imaginary && u.imaginary {
		k.Neg(k)
	}
	return term{
		k: k, imaginary: t.imaginary != u.imaginary, grows: t.grows || u.grows,
		integers: slices.Concat(t.integers, u.integers), reals: slices.Concat(t.reals, u.reals),
	}
}

// combine returns the polynomial a op b, or nil where that is none of modest size.
func combine(op string, a, b []term) (result []term) {
	switch {
	case a == nil || b == nil:
	case op == "+":
		result = slices.Clone(a)
		for _, t := range b {
			i := slices.IndexFunc(result, func(u term) bool { return t.factors()+u.factors() == 0 && t.imaginary == u.imaginary })
			if i < 0 {
				result = append(result, t)
			} else {
				result[i].k = new(big.Rat).Add(result[i].k, t.k)
			}
		}
	case op == "-":
		return combine("+", a, negated(b))
	case op == "*":
		for _, t := range a {
			for _, u := range b {
				result = append(result, t.times(u))
			}
		}
	case op == "/" && len(b) == 1 && b[0].factors() == 0 && !b[0].imaginary && b[0].k.Sign() != 0:
		return combine("*", a, []term{{k: new(big.Rat).Inv(b[0].k)}})
	}
	if len(result) > mostTerms || slices.ContainsFunc(result, func(t term) bool { return t.factors() > mostFactors }) {
		return nil
	}
	return result
}

func negated(a []term) []term { return combine("*", a, []term{{k: big.NewRat(-1, 1)}}) }

// imaginaryPart returns that of a complex value.
func imaginaryPart(v value) value {
	part := value{code: v.code + ".y", kind: realNumber, grows: v.grows}
	for _, t := range v.terms {
		if t.imaginary {
			t.imaginary = false
			part.terms = append(part.terms, t)
		}
	}
	return part
}

// reduced returns the code of a real that differs from v by whole periods.
func (c *compiler) reduced(v value, period *big.Rat) string {
	terms := v.polynomial()
	if !slices.ContainsFunc(terms, func(t term) bool { return len(t.integers) > 0 && len(t.reals) == 0 }) {
		c.needsDouble = c.needsDouble || v.grows
		return c.widen(v, realNumber)
	}
	var turns, rest []string
	for _, t := range terms {
		if len(t.reals) == 0 {
			turns = append(turns, c.turns(new(big.Rat).Quo(t.k, period), t.integers))
			continue
		}
		c.needsDouble = c.needsDouble || t.grows
		rest = append(rest, " + "+strings.Join(slices.Concat([]string{c.real(t.k)}, t.reals, t.integers), " * "))
	}
	return c.let(realNumber, "(%s)as_long(%s) * 0x1p-64f * %s%s",
		c.typeOf(realNumber), strings.Join(turns, " + "), c.real(period), strings.Join(rest, "")).code
}

// turns returns a ulong that holds the fraction of k times the factors. It works
// in 128 bits, so the rounding of k shows only once their product passes 2^100.
func (c *compiler) turns(k *big.Rat, factors []string) string {
	fixed := new(big.Int).Lsh(k.Num(), 128)
	fixed.Div(fixed, k.Denom())
	word := func(shift uint) string {
		bits := new(big.Int).Rsh(fixed, shift)
		return c.constant(bits.And(bits, new(big.Int).SetUint64(1<<64-1)).Uint64(), integer).code
	}
	high, low := word(64), word(0)
	for _, f := range factors {
		high = c.declare("ulong", "%[1]s * %[3]s + mul_hi(%[2]s, (ulong)%[3]s) - (%[3]s < 0 ? %[2]s : 0)", high, low, f)
		low = c.declare("ulong", "%s * %s", low, f)
	}
	return high
}

// real passes a constant to the kernel, whose code then does not depend on it.
func (c *compiler) real(k *big.Rat) string {
	f, _ := k.Float64()
	if c.double() {
		return c.constant(f, realNumber).code
	}
	return c.constant(float32(f), realNumber).code
}
