package document

import (
	"regexp"
	"sort"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/internal/diag/faults"
)

var (
	parserMessage = regexp.MustCompile(`(?s)^(?:yaml: )?(?:line (\d+): )?(.*)$`)
	// Quoted text and comments come first, so that a variable in them is passed over.
	bareVariable = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|'[^']*'|#.*|([^\s"'{}\[\],:$]*(?:\$\{[^{}]*\}[^\s"'{}\[\],$]*)+)`)
)

// remedies are keyed by a part of the parser's message.
var remedies = []struct{ problem, hint string }{
	{"control characters", "delete it; a recording goes to a file_source block"},
	{"',' or '}'", "close each { with }, and put a comma between entries"},
	{"',' or ']'", "close each [ with ], and put a comma between entries"},
	{"escape", `put text with backslashes in single quotes, as 'C:\data\in.cu8'`},
	{"hexdecimal", `put text with backslashes in single quotes, as 'C:\data\in.cu8'`}, // as the parser spells it
	{"end of stream", "close the quotation mark"},
	{"unknown anchor", "mark a value with &name above the place where *name is used"},
	{"max depth", "write it flatter"},
	{"block sequence entries", `put a lone - in quotes, as "-"`},
	{"mapping values", `check the indentation, and put text that contains ": " in quotes`},
}

// syntaxFault words the parser's error for the person who wrote the file.
func (d *Document) syntaxFault(err error) error {
	message := parserMessage.FindStringSubmatch(err.Error())
	problem := message[2]
	lines := strings.SplitAfter(d.text, "\n")
	pos := flow.Position{File: d.Name}
	pos.Line, _ = strconv.Atoi(message[1])

	// The parser names the line where the enclosing value starts, or none. The
	// fault is on the last line of the shortest part that fails in the same way.
	const searchable = 512 << 10
	if len(d.text) <= searchable {
		pos.Line = 1 + sort.Search(len(lines), func(i int) bool {
			_, e := parse(strings.Join(lines[:i+1], ""))
			return e != nil && e.Error() == err.Error()
		})
	}
	pos.Line = min(max(pos.Line, 1), len(lines))
	if fault := d.lookalikeInText(pos.Line + 1); fault != nil { // a key's fault shows a line early
		return fault
	}

	line := lines[pos.Line-1]
	indent := line[:len(line)-len(strings.TrimLeft(line, " \t-"))]
	switch {
	case strings.Contains(indent, "\t") && !strings.HasPrefix(strings.TrimSpace(d.text), "{"): // JSON may have tabs
		return faults.At(pos, "YAML is indented with spaces: replace the tabs", "a tab indents this line")
	case strings.HasPrefix(line, "```"):
		return faults.At(pos, "remove the lines that start with ```", "a Markdown fence is not YAML")
	case strings.Contains(problem, "expected ','"):
		if fault := d.unquotedVariable(lines, pos); fault != nil {
			return fault
		}
	}
	hint := "check the indentation and punctuation of this line and the one before"
	for _, r := range remedies {
		if strings.Contains(problem, r.problem) {
			hint = r.hint
			break
		}
	}
	return faults.At(pos, hint, "not valid YAML: %s", problem)
}

// unquotedVariable looks for ${x} in the brackets that are open at pos, where
// YAML takes its brace for the start of a mapping.
func (d *Document) unquotedVariable(lines []string, pos flow.Position) error {
	for open := 0; pos.Line <= len(lines); pos.Line++ {
		line := lines[pos.Line-1]
		for _, m := range bareVariable.FindAllStringSubmatchIndex(line, -1) {
			if m[2] >= 0 {
				pos.Column = 1 + utf8.RuneCountInString(line[:m[2]])
				text := line[m[2]:m[3]]
				return faults.At(pos, `write "`+text+`"`, "%s needs quotes inside { } or [ ]", text)
			}
		}
		open += strings.Count(line, "{") + strings.Count(line, "[") - strings.Count(line, "}") - strings.Count(line, "]")
		if open == 0 && strings.ContainsAny(line, "}]") {
			break
		}
	}
	return nil
}
