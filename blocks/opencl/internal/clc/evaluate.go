package clc

import (
	"strconv"
	"strings"

	"github.com/flowrun/flowrun/internal/diag/limits"
)

// Precedence returns how tightly a binary operator of C binds, from 1 for ||,
// or 0 for any other text.
func Precedence(operator string) int { return binaryOperators[operator].precedence }

var binaryOperators = map[string]struct {
	precedence int
	apply      func(a, b int64) int64
}{
	"||": {1, func(a, b int64) int64 { return truth(a != 0 || b != 0) }},
	"&&": {2, func(a, b int64) int64 { return truth(a != 0 && b != 0) }},
	"|":  {3, func(a, b int64) int64 { return a | b }},
	"^":  {4, func(a, b int64) int64 { return a ^ b }},
	"&":  {5, func(a, b int64) int64 { return a & b }},
	"==": {6, func(a, b int64) int64 { return truth(a == b) }},
	"!=": {6, func(a, b int64) int64 { return truth(a != b) }},
	"<":  {7, func(a, b int64) int64 { return truth(a < b) }},
	">":  {7, func(a, b int64) int64 { return truth(a > b) }},
	"<=": {7, func(a, b int64) int64 { return truth(a <= b) }},
	">=": {7, func(a, b int64) int64 { return truth(a >= b) }},
	"<<": {8, func(a, b int64) int64 { return a << uint64(b) }},
	">>": {8, func(a, b int64) int64 { return a >> uint64(b) }},
	"+":  {9, func(a, b int64) int64 { return a + b }},
	"-":  {9, func(a, b int64) int64 { return a - b }},
	"*":  {10, func(a, b int64) int64 { return a * b }},
	"/":  {10, func(a, b int64) int64 { return a / b }},
	"%":  {10, func(a, b int64) int64 { return a % b }},
}

// evaluate works out the expression of an #if, in which a name is 0.
func evaluate(tokens []Token) (int64, bool) {
	e := evaluator{tokens: tokens}
	value := e.conditional()
	return value, !e.failed && e.at == len(tokens)
}

type evaluator struct {
	tokens    []Token
	at, depth int
	failed    bool
}

func (e *evaluator) take(text string) bool {
	found := textAt(e.tokens, e.at) == text
	if found {
		e.at++
	}
	return found
}

func (e *evaluator) conditional() int64 {
	e.depth++
	defer func() { e.depth-- }()
	condition := e.binary(1)
	if e.failed || !e.take("?") {
		return condition
	}
	yes := e.conditional()
	e.failed = e.failed || !e.take(":")
	if no := e.conditional(); condition == 0 {
		return no
	}
	return yes
}

func (e *evaluator) binary(least int) int64 {
	left := e.unary()
	for op := textAt(e.tokens, e.at); !e.failed && Precedence(op) >= least; op = textAt(e.tokens, e.at) {
		e.at++
		left = apply(op, left, e.binary(Precedence(op)+1))
	}
	return left
}

func (e *evaluator) unary() int64 {
	e.depth++
	defer func() { e.depth-- }()
	if e.failed = e.failed || e.at == len(e.tokens) || e.depth > limits.MacroDepth; e.failed {
		return 0
	}
	t := e.tokens[e.at]
	e.at++
	switch {
	case t.Text == "(":
		value := e.conditional()
		e.failed = e.failed || !e.take(")")
		return value
	case t.Text == "+":
		return e.unary()
	case t.Text == "-":
		return -e.unary()
	case t.Text == "~":
		return ^e.unary()
	case t.Text == "!":
		return truth(e.unary() == 0)
	case t.Kind == Name:
		if e.take("(") { // a compiler's own test, such as __has_builtin(x)
			for e.at < len(e.tokens) && !e.take(")") {
				e.at++
			}
		}
		return 0
	case t.Kind == Quoted && t.Text[0] == '\'':
		r, _, _, err := strconv.UnquoteChar(strings.Replace(t.Text[1:], `\0'`, `\000'`, 1), '\'')
		e.failed = err != nil
		return int64(r)
	}
	value, err := strconv.ParseUint(strings.TrimRight(t.Text, "uUlL"), 0, 64)
	e.failed = err != nil
	return int64(value)
}

func truth(b bool) int64 {
	if b {
		return 1
	}
	return 0
}

func apply(op string, a, b int64) int64 {
	if b == 0 && (op == "/" || op == "%") {
		return 0 // allowed where && or ?: leaves it unused; elsewhere the compiler objects
	}
	return binaryOperators[op].apply(a, b)
}
