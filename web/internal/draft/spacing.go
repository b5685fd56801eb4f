package draft

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
)

// token is a word or a sign, with the space before it. A comment is one token.
var token = regexp.MustCompile(`\s+#.*|\s*(?:"(?:[^"\\]|\\.)*"|'[^']*'|[\[\]{},:]|[^\s\[\]{},:]+)`)

// keepSpacing gives the lines that replace lines[from:to] the spacing of those,
// wherever they begin or end with the same words.
func keepSpacing(lines []string, from, to int, added []string) []string {
	changed := len(added)
	if to == from+1 && strings.HasPrefix(strings.TrimSpace(added[0]), "- ") { // a chain that is cut in several
		changed = 1
	}
	old, fresh := token.FindAllString(strings.Join(lines[from:to], "\n"), -1), token.FindAllString(strings.Join(added[:changed], "\n"), -1)
	same := func(i, j int) bool { return strings.TrimSpace(old[i]) == strings.TrimSpace(fresh[j]) }
	head, tail := 0, 0
	for head < min(len(old), len(fresh)) && same(head, head) {
		head++
	}
	for head+tail < min(len(old), len(fresh)) && same(len(old)-1-tail, len(fresh)-1-tail) {
		tail++
	}
	middle := fresh[head : len(fresh)-tail]
	if len(middle) > 0 && head+tail < len(old) && !strings.Contains(old[head]+middle[0], "\n") && space(middle[0]) != "" {
		middle[0] = space(old[head]) + strings.TrimSpace(middle[0]) // a new value begins where the old one did
	}
	if len(middle) == 0 && tail > 0 && head+tail < len(old) && !strings.ContainsAny(strings.TrimSpace(old[len(old)-tail])[:1], "#]}") {
		old[len(old)-tail] = space(fresh[head]) + strings.TrimSpace(old[len(old)-tail]) // what follows a gap moves up
	}
	kept := strings.Split(strings.Join(slices.Concat(old[:head], middle, old[len(old)-tail:]), ""), "\n")
	if last := len(kept) - 1; tail > 0 && inColumn(lines, to-1) {
		kept[last] = moveComment(kept[last], lines[to-1])
	}
	return append(kept, added[changed:]...)
}

func space(text string) string {
	return text[:len(text)-len(strings.TrimLeftFunc(text, unicode.IsSpace))]
}

// splitComment cuts a line into its code, and the comment at its end with the gap before that.
func splitComment(line string) (code, gap, comment string) {
	if tokens := token.FindAllString(line, -1); len(tokens) > 1 {
		if last := tokens[len(tokens)-1]; space(last) != "" && strings.HasPrefix(strings.TrimSpace(last), "#") {
			return strings.TrimSuffix(line, last), space(last), last[len(space(last)):]
		}
	}
	return line, "", ""
}

// commentColumn is -1 for a line that ends in no comment.
func commentColumn(line string) int {
	if code, gap, _ := splitComment(line); gap != "" {
		return utf8.RuneCountInString(code + gap)
	}
	return -1
}

// inColumn reports whether a line's comment was put at a column, and not just after its code.
func inColumn(lines []string, n int) bool {
	_, gap, _ := splitComment(lines[n])
	shares := func(other int) bool {
		return other >= 0 && other < len(lines) && commentColumn(lines[other]) == commentColumn(lines[n])
	}
	return gap != "" && (len(gap) > 2 || shares(n-1) || shares(n+1))
}

func moveComment(line, model string) string {
	code, _, comment := splitComment(line)
	if comment == "" {
		return line
	}
	return code + strings.Repeat(" ", max(1, commentColumn(model)-utf8.RuneCountInString(code))) + comment
}

// alignValue starts a new entry's value in the column of those before it, if they have one.
func alignValue(line string, lines []string, entries []*yaml.Node) string {
	n := len(entries)
	key, value, _ := strings.Cut(line, ": ")
	if n < 4 || value == "" || entries[n-1].Line != entries[n-2].Line || entries[n-1].Column != entries[n-3].Column {
		return line
	}
	column := entries[n-1].Column - 1
	padded := func(v *yaml.Node) bool {
		return v.Column-1 == column && v.Line <= len(lines) && strings.Contains(lines[v.Line-1], ":  ")
	}
	if !slices.ContainsFunc(entries, padded) {
		return line
	}
	return key + ":" + strings.Repeat(" ", max(1, column-utf8.RuneCountInString(key)-1)) + value
}

var (
	disabled = regexp.MustCompile(`^#\s*(\S+:\s*(\{.*)?$|\S+: +\S+$|- .*->)`) // an entry that is commented out
	ruler    = regexp.MustCompile(`---|===|###|\*\*\*|───`)
	word     = regexp.MustCompile(`[\pL\pN_]+`)
)

// withComment widens the lines of a removed entry by the comment just above
// them. A comment stays if it is a heading of the entries that follow: it has a
// rule, or names one of the others.
func withComment(lines []string, from, to int, others []string) (int, int) {
	blank := func(n int) bool { return n >= len(lines) || strings.TrimSpace(lines[n]) == "" }
	indent, top := indentOf(lines[from]), from
	for top > 0 && indentOf(lines[top-1]) == indent && strings.HasPrefix(lines[top-1][indent:], "#") && !disabled.MatchString(lines[top-1][indent:]) {
		top--
	}
	comment := strings.Join(lines[top:from], "\n")
	if !blank(to) && indentOf(lines[to]) == indent && lines[to][indent] != '#' {
		next, _, _ := strings.Cut(strings.TrimSpace(lines[to]), ":")
		if ruler.MatchString(comment) || slices.Contains(others, next) && slices.Contains(word.FindAllString(comment, -1), next) {
			top = from
		}
	}
	if top > 0 && blank(top-1) && blank(to) {
		top--
	} else if top > 0 && indentOf(lines[top-1]) < indent && !blank(top-1) && blank(to) && !blank(to+1) && indentOf(lines[to+1]) == indent {
		to++ // it was the first
	}
	return top, to
}

func keys(mapping *yaml.Node) (names []string) {
	for i := 0; mapping != nil && mapping.Kind == yaml.MappingNode && i < len(mapping.Content); i += 2 {
		names = append(names, mapping.Content[i].Value)
	}
	return names
}
