package expr

import (
	"fmt"

	"github.com/flowrun/flowrun/blocks/opencl/internal/clc"
	"github.com/flowrun/flowrun/flow"
)

const longest = 4096 // bytes; it also bounds the depth of the tree

// form is a kind of node.
type form int

const (
	leaf      form = iota // a name or number
	operation             // one, two or three operands
	call                  // also a cast, and a member such as x.re
	lookup                // table[index]
)

type node struct {
	clc.Token
	form     form
	operands []*node

	kind  kind // of its value, once it is compiled
	grows bool // likewise
}

// casts maps C's casts to the functions that they mean.
var casts = map[string]string{
	"float": "float", "double": "float", "int": "int", "long": "int", "float2": "complex", "double2": "complex",
}

var members = map[string]string{"x": "real", "re": "real", "s0": "real", "y": "imag", "im": "imag", "s1": "imag"}

// parser keeps its first fault, after which it sees no more tokens.
type parser struct {
	text   string
	tokens []clc.Token
	err    error
}

func parse(text string) (*node, error) {
	if len(text) > longest {
		return nil, &flow.Error{Param: "expr", Message: fmt.Sprintf("expr is longer than %d bytes", longest), Hint: "use an opencl_kernel"}
	}
	p := &parser{text: text, tokens: clc.Split(text)}
	tree := p.conditional()
	if len(p.tokens) > 0 {
		p.fail("an operator")
	}
	return tree, p.err
}

// fault returns an error about the text at an offset.
func fault(text string, at int, message, hint string) error {
	return &flow.Error{Param: "expr", Message: fmt.Sprintf("in %q at character %d: %s", text, at+1, message), Hint: hint}
}

func (p *parser) fail(expected string) {
	at, found, hint := len(p.text), "the end", ""
	if len(p.tokens) > 0 {
		at, found = p.tokens[0].Start, fmt.Sprintf("%q", p.tokens[0].Text)
	}
	switch p.peek(0) {
	case "=", ";", "{":
		hint = "write only the value, as in x * gain; statements need an opencl_kernel"
	case "*":
		hint = "a power is written pow(a, b)"
	}
	if p.err == nil {
		p.err = fault(p.text, at, fmt.Sprintf("expected %s, not %s", expected, found), hint)
	}
	p.tokens = nil
}

func (p *parser) peek(i int) string {
	if i >= len(p.tokens) {
		return ""
	}
	return p.tokens[i].Text
}

func (p *parser) next() (t clc.Token) {
	if len(p.tokens) > 0 {
		t, p.tokens = p.tokens[0], p.tokens[1:]
	}
	return t
}

func (p *parser) expect(text string) {
	if p.peek(0) != text {
		p.fail(fmt.Sprintf("%q", text))
	}
	p.next()
}

func (p *parser) conditional() *node {
	condition := p.binary(1)
	if p.peek(0) != "?" {
		return condition
	}
	mark, yes := p.next(), p.conditional()
	p.expect(":")
	return &node{Token: mark, form: operation, operands: []*node{condition, yes, p.conditional()}}
}

func (p *parser) binary(least int) *node {
	left := p.unary()
	for clc.Precedence(p.peek(0)) >= least {
		op := p.next()
		left = &node{Token: op, form: operation, operands: []*node{left, p.binary(clc.Precedence(op.Text) + 1)}}
	}
	return left
}

func (p *parser) unary() *node {
	switch text := p.peek(0); {
	case text == "-" || text == "+" || text == "!" || text == "~":
		op := p.next()
		return &node{Token: op, form: operation, operands: []*node{p.unary()}}
	case text == "(" && casts[p.peek(1)] != "" && p.peek(2) == ")":
		cast := p.tokens[1]
		cast.Text, p.tokens = casts[cast.Text], p.tokens[3:]
		if cast.Text == "complex" {
			return p.members(&node{Token: cast, form: call, operands: p.arguments()})
		}
		return &node{Token: cast, form: call, operands: []*node{p.unary()}}
	}
	return p.members(p.primary())
}

func (p *parser) members(n *node) *node {
	for p.peek(0) == "." {
		if p.next(); members[p.peek(0)] == "" {
			p.fail("re or im")
		}
		member := p.next()
		member.Text = members[member.Text]
		n = &node{Token: member, form: call, operands: []*node{n}}
	}
	return n
}

func (p *parser) primary() *node {
	if p.peek(0) == "(" {
		p.next()
		defer p.expect(")")
		return p.conditional()
	}
	if len(p.tokens) == 0 || p.tokens[0].Kind != clc.Name && p.tokens[0].Kind != clc.Number {
		p.fail("a value")
	}
	n := &node{Token: p.next()}
	switch {
	case n.Kind != clc.Name:
	case p.peek(0) == "(":
		n.form, n.operands = call, p.arguments()
	case p.peek(0) == "[":
		p.next()
		n.form, n.operands = lookup, []*node{p.conditional()}
		p.expect("]")
	}
	return n
}

func (p *parser) arguments() []*node {
	p.expect("(")
	list := []*node{p.conditional()}
	for p.peek(0) == "," {
		p.next()
		list = append(list, p.conditional())
	}
	p.expect(")")
	return list
}
