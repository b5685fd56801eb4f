package pothos

import (
	"cmp"
	"fmt"
	"maps"
	"math/cmplx"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/flowrun/flowrun/flow"
)

const lineWidth = 110

// names hands out names that differ in more than letter case. It holds how
// often each has been asked for.
type names map[string]int

func reservedNames() names {
	n := names{}
	for word := range strings.FieldsSeq("pi in and or not matches contains startswith endswith let if else nil null true false") {
		n[word] = 1
	}
	return n
}

var notName = regexp.MustCompile(`\W+`)

// claim makes a name from any text. One that would not start with a letter gets the prefix.
func (n names) claim(text, prefix string) string {
	base := strings.Trim(notName.ReplaceAllString(text[:min(len(text), 64)], "_"), "_")
	if base == "" || base[0] <= '9' {
		base = prefix + base
	}
	name := base
	for key := strings.ToLower(base); n[strings.ToLower(name)] > 0; {
		n[key]++
		name = base + "_" + strconv.Itoa(n[key])
	}
	n[strings.ToLower(name)] = 1
	return name
}

func sortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }

// oneLine makes text fit for a comment or a message.
func oneLine(text string) string {
	const longest = 300
	if len(text) > longest {
		text = text[:longest] + "…"
	}
	return strings.Map(func(r rune) rune {
		if unicode.IsPrint(r) {
			return r
		}
		return ' '
	}, text)
}

// printer writes YAML, and remembers where each piece came from.
type printer struct {
	*importer
	out          strings.Builder
	line, column int
	places       places
	pos          flow.Position
}

func (p *printer) put(text string) {
	p.out.WriteString(text)
	for _, r := range text {
		if p.column++; r == '\n' {
			p.line, p.column = p.line+1, 1
			p.places[p.line] = []place{{1, p.pos}}
		}
	}
}

func (p *printer) from(pos flow.Position) {
	if p.pos = pos; p.column == 1 {
		p.places[p.line] = nil
	}
	p.places[p.line] = append(p.places[p.line], place{p.column, pos})
}

func (p *printer) comment(text string) {
	if text != "" {
		p.put("  # " + oneLine(text))
	}
	p.put("\n")
}

func (m *importer) print() (string, places) {
	p := &printer{importer: m, line: 1, column: 1, places: places{}}
	p.put("# Imported from " + oneLine(filepath.Base(m.name)) + ". Paths are relative to this file.\n")
	for _, missing := range []bool{true, false} {
		for _, n := range m.notes {
			if n.Missing == missing {
				p.put(fmt.Sprintf("# line %d: %s\n", n.Pos.Line, n))
			}
		}
	}
	if len(m.variables) > 0 {
		p.put("\nvars:\n")
	}
	for _, u := range m.variables {
		p.from(u.value.pos)
		p.put("  " + u.name + ": ")
		p.value(u.value)
		comments := []string{u.comment}
		if u.frozen {
			comments = append(comments, "partly written out below: to change it, import again with --set")
		}
		p.comment(strings.TrimPrefix(strings.Join(comments, "; "), "; "))
	}
	chains := m.chains()
	p.put("\nblocks:\n")
	for _, part := range m.inOrder(chains) {
		p.part(part)
	}
	p.put("\nconnect:\n")
	for _, chain := range chains {
		p.from(chain[0].pos)
		p.put("  - " + chain[0].from.String())
		for _, e := range chain {
			p.put(" -> ")
			p.from(e.pos)
			p.put(e.to.String())
		}
		p.put("\n")
	}
	return p.out.String(), p.places
}

func (p port) String() string { return strings.TrimSuffix(p.part.name+"."+p.name, ".") }

// chains strings the edges together, starting at the sources.
func (m *importer) chains() [][]edge {
	leaving, fed := map[*part][]edge{}, map[*part]bool{}
	for _, e := range m.edges {
		leaving[e.from.part], fed[e.to.part] = append(leaving[e.from.part], e), true
	}
	var starts, others []*part
	for _, e := range m.edges {
		if fed[e.from.part] {
			others = append(others, e.from.part)
		} else {
			starts = append(starts, e.from.part)
		}
	}
	var chains [][]edge
	for _, start := range append(starts, others...) {
		for len(leaving[start]) > 0 {
			var chain []edge
			for at := start; len(leaving[at]) > 0 && (chain == nil || leaving[at][0].from.name == "" && len(chain) < 8); {
				e := leaving[at][0]
				leaving[at], chain, at = leaving[at][1:], append(chain, e), e.to.part
			}
			chains = append(chains, chain)
		}
	}
	return chains
}

// inOrder returns the parts as the chains name them, and then any others.
func (m *importer) inOrder(chains [][]edge) []*part {
	var parts []*part
	for _, e := range slices.Concat(chains...) {
		parts = append(parts, e.from.part, e.to.part)
	}
	for _, b := range m.blocks {
		parts = append(parts, b.parts...)
	}
	seen := map[*part]bool{}
	return slices.DeleteFunc(parts, func(p *part) bool {
		defer func() { seen[p] = true }()
		return seen[p]
	})
}

func (p *printer) part(part *part) {
	p.from(part.pos)
	p.put("  " + part.name + ":")
	width := len(part.name)
	for _, e := range part.params {
		width += len(e.key) + len(e.formula) + len(e.String()) + len(": , ")
	}
	long := width > lineWidth || slices.ContainsFunc(part.params, func(e entry) bool { return e.key == "code" })
	if long {
		p.comment(part.comment)
	}
	for i, e := range part.params {
		switch {
		case long:
			p.put("    ")
		case i == 0:
			p.put(" {")
		default:
			p.put(", ")
		}
		p.from(cmp.Or(e.pos, part.pos))
		p.put(e.key + ": ")
		if text, _ := e.data.(string); e.key == "code" && e.formula == "" && fitsBlock(text) {
			p.put("|\n      " + strings.ReplaceAll(escape(strings.TrimRight(text, "\n")), "\n", "\n      "))
		} else {
			p.value(e.value)
		}
		if long {
			p.put("\n")
		}
	}
	if !long {
		p.put("}")
		p.comment(part.comment)
	}
}

// fitsBlock reports whether text reads back the same after a |.
func fitsBlock(text string) bool {
	return text != "" && !unicode.IsSpace(rune(text[0])) && utf8.ValidString(text) &&
		!strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsPrint(r) && r != '\n' && r != '\t' })
}

var plainText = regexp.MustCompile(`^[A-Za-z_][\w./]*$`)

func escape(text string) string { return strings.ReplaceAll(text, "${", "$${") }

func quote(text string) string {
	if plainText.MatchString(text) && !strings.EqualFold(text, "null") {
		return text
	}
	return strconv.Quote(text)
}

func (p *printer) value(v value) {
	if v.formula != "" {
		p.put(`"${` + v.formula + `}"`)
		return
	}
	switch data := v.data.(type) {
	case complex128:
		if cmplx.IsNaN(data) || cmplx.IsInf(data) {
			p.report.Addf(p.pos, "check the values of its variables", "the result is %s", v)
		}
		if imag(data) != 0 {
			p.put("[" + formatReal(real(data)) + ", " + formatReal(imag(data)) + "]")
		} else {
			p.put(v.String())
		}
	case []value:
		p.put("[")
		for i, item := range data {
			p.separate(i)
			p.value(item)
		}
		p.put("]")
	case mapping:
		p.put("{")
		for i, e := range data {
			p.separate(i)
			p.put(quote(e.key) + ": ")
			p.value(e.value)
		}
		p.put("}")
	default:
		p.put(quote(escape(v.String())))
	}
}

func (p *printer) separate(i int) {
	switch {
	case i > 0 && p.column > lineWidth-20:
		p.put(",\n      ")
	case i > 0:
		p.put(", ")
	}
}
