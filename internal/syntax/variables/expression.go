package variables

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/expr-lang/expr/vm"

	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/internal/block/params"
	"github.com/flowrun/flowrun/internal/diag/limits"
	"github.com/flowrun/flowrun/internal/syntax/document"
)

const (
	// Compiling costs about as much as making this many values.
	expressionWeight = 20
	expressionHint   = "an expression has numbers, variables, + - * / % **, comparisons, a ? b : c and functions such as sqrt"
)

// Text and names come first, so that digits in them are passed over.
var suffixedNumber = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|[\pL_][\pL\d_]*|` +
	`[\d.][\d_.]*(?:[eE][-+]?\d+)? ?(?:[kKMGT]i?(?:Hz)?|Hz)\b`)

// evaluate computes an expression. It can reach only the scope's variables
// and pure functions, and has no loop, so its cost follows its length.
func (s *Scope) evaluate(source string, pos flow.Position) *Value {
	if len(source) > limits.ExpressionBytes {
		s.report.Addf(pos, "split it into variables", "an expression is over the limit of %d characters", limits.ExpressionBytes)
		return nil
	}
	if !s.budget.Spend(expressionWeight+len(source), pos, s.report) {
		return nil
	}
	fail := func(hint string, err error) *Value {
		s.report.Addf(pos, hint, "${%s}: %v", source, brief(err))
		return nil
	}
	program, g, err := compile(source)
	if err != nil {
		return fail(g.hint, err)
	}
	texts, ok := s.bind(g, pos)
	if !ok {
		return nil
	}
	result, err := vm.Run(program, g.env)
	if err != nil {
		for _, v := range texts {
			if _, notNumber := params.Float(v.Text); notNumber != nil {
				return fail(notNumber.Error(), err)
			}
		}
		return fail(expressionHint, err)
	}
	value, err := s.result(result, texts)
	if err != nil {
		return fail("check the values of its variables", err)
	}
	return value
}

// plainNumber writes 2.4M as the expression language reads it.
func plainNumber(word string) string {
	if f, err := params.Float(word); err == nil && word[0] != '_' {
		return strconv.FormatFloat(f, 'e', -1, 64)
	}
	return word
}

// bind gives the expression's names their values, and returns the scalars among them.
func (s *Scope) bind(g *grammar, pos flow.Position) (texts []*Value, ok bool) {
	ok = true
	for _, id := range g.names {
		if strings.HasPrefix(id.Value, functionMark) {
			continue
		}
		v, declared := s.names.Find(id.Value)
		switch {
		case declared:
			value := s.use(v, pos)
			if value == nil {
				ok = false
				continue
			}
			g.env[id.Value] = Typed(value.Plain())
			if value.Kind == Text {
				texts = append(texts, value)
			}
		case id.Value == "pi":
			g.env[id.Value] = math.Pi
		default:
			s.report.Addf(pos, s.Suggest(id.Value), "unknown variable %q", id.Value)
			ok = false
		}
	}
	return texts, ok
}

// Typed returns a plain value with the numbers and booleans in its text read.
func Typed(plain any) any { return params.MapScalars(plain, typedScalar) }

func typedScalar(scalar any) any {
	if text, ok := scalar.(string); ok {
		if f, err := params.Float(text); err == nil {
			return f
		}
		var b bool
		if params.Decode(&b, text) == nil {
			return b
		}
	}
	return scalar
}

// result turns what an expression gave into a Value. Text belongs to the
// folder of the variable that it begins with.
func (s *Scope) result(result any, texts []*Value) (*Value, error) {
	v := &Value{Kind: Text, Dir: s.dir}
	switch r := result.(type) {
	case nil:
		return nil, errors.New("there is no such entry")
	case float64:
		if math.IsInf(r, 0) || math.IsNaN(r) {
			return nil, fmt.Errorf("the result is %v", r)
		}
		v.Text = formatNumber(r)
	case string:
		v.Text = r
		for _, t := range texts {
			if t.Text != "" && strings.HasPrefix(r, t.Text) {
				v.Dir = t.Dir
				break
			}
		}
	case []any:
		v.Kind = List
		for _, item := range r {
			value, err := s.result(item, texts)
			if err != nil {
				return nil, err
			}
			v.add(value)
		}
	case map[string]any:
		return nil, errors.New("the result is a mapping; name one of its entries")
	default:
		v.Text = fmt.Sprint(r)
	}
	v.size += document.Weight(v.Text)
	return v, nil
}

// formatNumber keeps 15 digits of a fraction, so that 2.4M * 0.07 is the
// whole number that it looks like.
func formatNumber(f float64) string {
	if f == math.Trunc(f) && math.Abs(f) < 1<<64 {
		return strconv.FormatFloat(f+0, 'f', 0, 64)
	}
	return strconv.FormatFloat(f, 'g', 15, 64)
}
