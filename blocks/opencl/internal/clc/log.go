package clc

import (
	"errors"
	"regexp"
	"sort"
	"strconv"
	"strings"
)

const mostFaults = 10

// Clang prints "file:12:5: error: text". PoCL moves "error: " to the front, and
// puts the place of a macro's definition after that of its use.
var diagnostic = regexp.MustCompile(`^(?:(?:fatal )?(error): )?(.+?):(\d+):(\d+)(?: <Spelling=.*?:\d+>)?: (?:(?:fatal )?(error|warning|note|remark): )?(.*)$`)

// Faults returns the errors in a compiler's log, joined, each a [*flow.Error]
// at the user's own line. It returns nil if it can place none.
func (t *Text) Faults(log string) error {
	var faults []error
	for entry := range strings.Lines(log) {
		m := diagnostic.FindStringSubmatch(strings.TrimSpace(entry))
		if m == nil || m[1] != "error" && m[5] != "error" || len(faults) == mostFaults {
			continue
		}
		line, _ := strconv.Atoi(m[3])
		column, _ := strconv.Atoi(m[4])
		f := t.labels[m[2]]
		if f == nil && !strings.HasSuffix(m[2], ".h") {
			f, line = t.locate(line)
		}
		if f != nil {
			faults = append(faults, f.fault(line, column, m[6], excerpt(f.line(line), column)))
		}
	}
	return errors.Join(faults...)
}

// locate serves a driver that counts the lines of Source and ignores #line.
func (t *Text) locate(line int) (*file, int) {
	i := sort.Search(len(t.resumes), func(i int) bool { return t.resumes[i].from > line }) - 1
	if i < 0 {
		return nil, 0
	}
	r := t.resumes[i]
	return r.file, r.line + line - r.from
}

// excerpt returns a line with a mark below a column.
func excerpt(line string, column int) string {
	const longest = 200
	if column < 1 || column > len(line)+1 || len(line) > longest {
		return ""
	}
	indent := strings.Map(func(r rune) rune {
		if r == '\t' {
			return r
		}
		return ' '
	}, line[:column-1])
	return line + "\n" + indent + "^"
}
