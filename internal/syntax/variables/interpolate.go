package variables

import (
	"strings"

	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/internal/syntax/document"
)

// interpolate fills in each ${…} of text. "$${" is a plain "${".
func (s *Scope) interpolate(text string, pos flow.Position) *Value {
	var out strings.Builder
	dir, sound := s.dir, true
	for rest := text; ; {
		before, after, found := strings.Cut(rest, "${")
		out.WriteString(before)
		if !found {
			break
		}
		if strings.HasSuffix(before, "$") {
			out.WriteByte('{')
			rest = after
			continue
		}
		end := closingBrace(after)
		if end < 0 {
			s.report.Addf(pos, "close it with }, or write $${ for the characters themselves", "a ${ is not closed")
			return nil
		}
		source := strings.TrimSpace(after[:end])
		rest = after[end+1:]
		switch v := s.reference(source, pos); {
		case end+len("${}") == len(text):
			return v
		case v == nil:
			sound = false
		case v.Kind != Text:
			s.report.Addf(pos, "a list or mapping must be the whole value", "${%s} is not text, so it cannot be part of other text", source)
			sound = false
		default:
			if out.Len() == 0 && v.Text != "" {
				dir = v.Dir
			}
			out.WriteString(v.Text)
		}
	}
	if !sound {
		return nil
	}
	return &Value{Kind: Text, Text: out.String(), Dir: dir, size: document.Weight(out.String())}
}

// reference evaluates what stands between ${ and }. A name gives its
// variable's text as it was typed.
func (s *Scope) reference(source string, pos flow.Position) *Value {
	if v, ok := s.names.Find(source); ok {
		return s.use(v, pos)
	}
	if s.report.Full() {
		return nil
	}
	return s.evaluate(source, pos)
}

// closingBrace returns the index of the first } outside quotes, or -1.
func closingBrace(text string) int {
	var quote byte
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case quote != 0 && c == '\\':
			i++
		case quote != 0 && c == quote:
			quote = 0
		case quote != 0:
		case c == '"' || c == '\'':
			quote = c
		case c == '}':
			return i
		}
	}
	return -1
}
