package describe

import (
	"slices"
	"strings"
	"text/tabwriter"
)

// table aligns rows in columns.
func table(indent string, rows [][]string) string {
	var aligned, s strings.Builder
	w := tabwriter.NewWriter(&aligned, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		_, _ = w.Write([]byte(strings.Join(row, "\t") + "\n")) // a Builder takes all
	}
	_ = w.Flush()
	for line := range strings.Lines(aligned.String()) {
		s.WriteString(indent + strings.TrimRight(line, " \n") + "\n")
	}
	return s.String()
}

// markdownTable takes its first row for the heading.
func markdownTable(rows [][]string) string {
	var s strings.Builder
	for i, row := range rows {
		for _, cell := range row {
			s.WriteString("| " + strings.ReplaceAll(cell, "|", `\|`) + " ")
		}
		s.WriteString("|\n")
		if i == 0 {
			s.WriteString(strings.Repeat("|---", len(row)) + "|\n")
		}
	}
	return s.String()
}

// list joins the parts that are not empty.
func list(separator string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(p string) bool { return p == "" }), separator)
}
