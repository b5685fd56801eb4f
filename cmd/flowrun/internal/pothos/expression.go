package pothos

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/flowrun/flowrun/internal/diag/limits"
)

// scope gives names their values.
type scope struct {
	names  map[string]value
	parent *scope
}

func newScope(parent *scope) *scope { return &scope{map[string]value{}, parent} }

var constants = map[string]value{
	"pi": {data: complex(math.Pi, 0), formula: "pi", binding: bindWord}, "e": number(math.E),
	"i": {data: 1i}, "j": {data: 1i},
	"true": {data: true}, "True": {data: true}, "false": {data: false}, "False": {data: false},
}

func (s *scope) find(name string) (value, bool) {
	for ; s != nil; s = s.parent {
		if v, ok := s.names[name]; ok {
			return v, true
		}
	}
	v, ok := constants[name]
	return v, ok
}

var bindings = map[string]int{
	"||": bindOr, "or": bindOr, "&&": bindAnd, "and": bindAnd, "|": bindBitOr, "&": bindBitAnd,
	"==": bindEqual, "!=": bindEqual, "<": bindOrder, "<=": bindOrder, ">": bindOrder, ">=": bindOrder,
	"<<": bindShift, ">>": bindShift, "+": bindSum, "-": bindSum,
	"*": bindProduct, "/": bindProduct, "%": bindProduct, "^": bindPower,
}

var (
	word     = regexp.MustCompile(`^(?s:0[xX][\da-fA-F]+|0b[01]+|(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?i?|[A-Za-z_]\w*|<<|>>|[<>=!]=|&&|\|\||.)`)
	unescape = strings.NewReplacer(`\\`, `\`, `\"`, `"`, `\n`, "\n", `\t`, "\t", `\r`, "\r")
)

// parser evaluates a Pothos expression as it reads it. After the first fault
// there are no more words, so every loop ends.
type parser struct {
	scope      *scope
	word, rest string
	depth      int
	left       *int // values that the file may still make
	err        error
}

func evaluate(text string, s *scope, left *int) (value, error) {
	p := &parser{scope: s, rest: text, left: left}
	p.next()
	v := p.expression(bindChoice)
	if p.word != "" {
		p.fail("unexpected %q", p.word)
	}
	return v, p.err
}

func (p *parser) fail(format string, args ...any) value {
	if p.err == nil {
		p.err = fmt.Errorf(format, args...)
	}
	p.word, p.rest = "", ""
	return value{}
}

// next returns the current word and moves on.
func (p *parser) next() string {
	last := p.word
	p.rest = strings.TrimSpace(p.rest)
	end := 0
	if strings.HasPrefix(p.rest, `"`) {
		for end = 1; end < len(p.rest) && p.rest[end] != '"'; end++ {
			if p.rest[end] == '\\' {
				end++
			}
		}
		if end++; end > len(p.rest) {
			p.fail("a quote is not closed")
			return last
		}
	} else {
		end = len(word.FindString(p.rest[:min(len(p.rest), 400)]))
	}
	p.word, p.rest = p.rest[:end], p.rest[end:]
	return last
}

func (p *parser) take(word string) bool {
	if p.word != word {
		return false
	}
	p.next()
	return true
}

func (p *parser) expect(word string) {
	if !p.take(word) {
		p.fail("%s is missing", word)
	}
}

func (p *parser) check(v value, err error) value {
	if err != nil {
		return p.fail("%w", err)
	}
	return v
}

var errTooMany = errors.New("too many values")

func (p *parser) expression(least int) value {
	if p.depth++; p.depth > limits.Nesting {
		return p.fail("it is nested past the limit of %d levels", limits.Nesting)
	}
	defer func() { p.depth-- }()
	v := p.operand()
	if *p.left -= 1 + v.size; *p.left < 0 {
		return p.check(v, errTooMany)
	}
	for p.take("[") {
		v = p.check(element(v, p.expression(bindChoice)))
		p.expect("]")
	}
	for bindings[p.word] >= least {
		op := p.next()
		v = p.check(operate(v, op, p.expression(min(bindings[op]+1, bindPower))))
	}
	if least == bindChoice && p.take("?") {
		yes := p.expression(bindChoice)
		p.expect(":")
		if no := p.expression(bindChoice); !truth(v.freeze()) {
			return no
		}
		return yes
	}
	return v
}

func (p *parser) operand() value {
	w := p.next()
	switch {
	case w == "":
		return p.fail("a value is missing")
	case w == "(":
		defer p.expect(")")
		return p.expression(bindChoice)
	case w == "[":
		return list(p.sequence("]"))
	case w == "{":
		return p.mapping()
	case w == "-" || w == "+":
		v := p.expression(bindSign)
		z, ok := v.data.(complex128)
		if !ok {
			return p.fail("%s needs a number", w)
		}
		if w == "+" {
			return v
		}
		return derive(0-z, "-"+v.operand(bindWord), bindSign, v)
	case w[0] == '"':
		return value{data: unescape.Replace(w[1 : len(w)-1]), size: len(w) / 32}
	case w[0] >= '0' && w[0] <= '9' || w[0] == '.':
		return p.literal(w)
	case p.take("("):
		return p.check(apply(w, p.sequence(")")))
	}
	if v, ok := p.scope.find(w); ok {
		return v
	}
	return p.fail("%q is not a variable", w)
}

func (p *parser) literal(w string) value {
	if len(w) > 2 && strings.ContainsAny(w[1:2], "xXb") {
		n, err := strconv.ParseUint(w, 0, 64)
		return p.check(number(float64(n)), err)
	}
	z, err := strconv.ParseComplex(w, 128)
	return p.check(value{data: z}, err)
}

func (p *parser) sequence(end string) []value {
	items := []value{}
	for p.word != end && p.err == nil {
		if items = append(items, p.expression(bindChoice)); !p.take(",") {
			break
		}
	}
	p.expect(end)
	return items
}

func (p *parser) mapping() value {
	entries, size := mapping{}, 0
	for p.word != "}" && p.err == nil {
		key := p.expression(bindOr).freeze().String()
		p.expect(":")
		v := p.expression(bindChoice)
		if entries, size = append(entries, entry{key, v}), size+1+v.size+len(key)/32; !p.take(",") {
			break
		}
	}
	p.expect("}")
	return value{data: entries, size: size}
}
