package clc

import (
	"cmp"
	"slices"

	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/internal/diag/limits"
)

const mostStructBytes = 1 << 26

// Struct is the layout of a struct or union, which OpenCL C fixes: each
// built-in type is aligned to its own size.
type Struct struct {
	Fields []Field
	Union  bool

	size, align int
}

// Field is a member of a struct.
type Field struct {
	Name   string
	Type   Type
	Offset int
	// Lengths are those of an array, outermost first.
	Lengths []int
}

func (t Type) align() int {
	if t.Struct != nil {
		return t.Struct.align
	}
	return t.Size()
}

func roundUp(n, multiple int) int { return (n + multiple - 1) / multiple * multiple }

// aggregate reads the struct, union or enum that starts a declaration's
// indices, and returns how many of them it takes.
func (s *scanner) aggregate(indices []int) (t Type, n int) {
	keyword := s.tokens[indices[0]].Text
	t, n = Type{Name: keyword}, 1
	if n < len(indices) && s.tokens[indices[n]].Kind == Name {
		t.Name, n = keyword+" "+s.tokens[indices[n]].Text, n+1
	}
	layout := s.tags[t.Name]
	if n < len(indices) && s.tokens[indices[n]].Text == "{" {
		layout = s.layout(indices[0], indices[n])
		if n++; t.Name != keyword {
			s.tags[t.Name] = layout
		}
	}
	if keyword == "enum" {
		return Builtin("int"), n
	}
	if layout != nil {
		t.Part, t.Lanes, t.Struct = flow.U8, layout.size, layout
	}
	return t, n
}

// layout returns nil for a struct that a host cannot fill, such as one with a pointer.
func (s *scanner) layout(keyword, brace int) (layout *Struct) {
	if known, ok := s.layouts[brace]; ok || s.depth == limits.MacroDepth || s.partner[brace] == len(s.tokens) {
		return known
	}
	s.depth++
	defer func() { s.depth, s.layouts[brace] = s.depth-1, layout }()
	end := s.partner[brace]
	_, after := s.outline(end+1, len(s.tokens), func([]int, string) bool { return true })
	packed, least := s.attributes(keyword, brace)
	packedAfter, leastAfter := s.attributes(end, after)
	l := &Struct{Union: s.tokens[keyword].Text == "union", align: max(least, leastAfter)}
	for at := brace + 1; at < end; at++ {
		var member []int
		member, at = s.outline(at, end, func(_ []int, text string) bool { return text == ";" })
		for _, indices := range s.declarators(member) {
			f, size := s.field(indices)
			if size == 0 {
				return nil
			}
			align := f.Type.align()
			if packed || packedAfter {
				align = 1
			}
			if !l.Union {
				f.Offset = roundUp(l.size, align)
			}
			l.Fields, l.size, l.align = append(l.Fields, f), max(l.size, f.Offset+size), max(l.align, align)
		}
	}
	if l.size = roundUp(l.size, l.align); l.size == 0 || l.size > mostStructBytes {
		return nil
	}
	return l
}

// attributes finds packed and aligned(N) between two tokens.
func (s *scanner) attributes(from, to int) (packed bool, align int) {
	align = 1
	for i := from; i < to; i++ {
		packed = packed || isKeyword(s.tokens[i].Text, "packed") && textAt(s.tokens, i-1) != s.tokens[from].Text
		if isKeyword(s.tokens[i].Text, "aligned") && textAt(s.tokens, i+1) == "(" {
			align = cmp.Or(s.constant(i+1), 1)
		}
	}
	return packed, align
}

// constant returns the positive number in the brackets that open at a token, or 0.
func (s *scanner) constant(open int) int {
	inside := s.tokens[open+1 : s.partner[open]]
	n, ok := evaluate(inside)
	if !ok || n < 1 || n > mostStructBytes || slices.ContainsFunc(inside, func(t Token) bool { return t.Kind == Name }) {
		return 0
	}
	return int(n)
}

// field reads one member. Its size is 0 if that cannot be told.
func (s *scanner) field(indices []int) (f Field, size int) {
	count := 1
	indices = slices.DeleteFunc(indices, func(i int) bool {
		if s.tokens[i].Text != "[" {
			return false
		}
		n := s.constant(i)
		f.Lengths, count = append(f.Lengths, n), min(count*n, mostStructBytes+1)
		return true
	})
	p := s.declared(indices)
	if f.Name, f.Type = p.Name, p.Type; p.Pointer || p.Name == "" {
		return f, 0
	}
	return f, count * f.Type.Size()
}

// declarators splits a declaration of several names into one for each.
func (s *scanner) declarators(outline []int) (each [][]int) {
	var specifiers []int
	for len(outline) > 0 {
		n := slices.IndexFunc(outline, func(i int) bool { return s.tokens[i].Text == "," })
		if n < 0 {
			n = len(outline)
		}
		each = append(each, append(slices.Clone(specifiers), outline[:n]...))
		if specifiers == nil {
			name := s.declared(outline[:n]).name
			end := slices.IndexFunc(outline[:n], func(i int) bool { return s.tokens[i].Text == "*" || i == name })
			specifiers = outline[:min(max(end, 0), limits.MacroDepth)]
		}
		outline = outline[min(n+1, len(outline)):]
	}
	return each
}
