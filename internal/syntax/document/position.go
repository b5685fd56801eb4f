package document

import (
	"slices"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"

	"github.com/flowrun/flowrun/flow"
)

// Pos returns where n starts.
func (d *Document) Pos(n *yaml.Node) flow.Position {
	return flow.Position{File: d.Name, Line: n.Line, Column: n.Column}
}

// IsBlockText reports whether n is a scalar written after | or >.
func IsBlockText(n *yaml.Node) bool { return n.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0 }

// TextPos returns where the first line of a scalar's text is, which for block
// text is below the | or >.
func (d *Document) TextPos(n *yaml.Node) flow.Position {
	pos := d.Pos(n)
	if IsBlockText(n) {
		pos.Line++
		pos.Column = 1 + max(0, slices.IndexFunc(d.line(pos.Line), func(r rune) bool { return r != ' ' }))
	}
	return pos
}

// Locate returns where each of the ascending byte offsets into a scalar's
// value was written. The parser keeps only a scalar's start, so value and
// file are read side by side, without the spaces that folding changes. Past
// an escape they part, and the last place that agreed is given.
func (d *Document) Locate(n *yaml.Node, offsets []int) []flow.Position {
	at := d.TextPos(n)
	if n.Style&(yaml.SingleQuotedStyle|yaml.DoubleQuotedStyle) != 0 {
		at.Column++
	}
	found := make([]flow.Position, 0, len(offsets))
	last := d.Pos(n)
	for i, r := range n.Value {
		if unicode.IsSpace(r) {
			continue
		}
		if len(found) == len(offsets) || d.skipSpace(&at) != r {
			break
		}
		last = at
		for len(found) < len(offsets) && offsets[len(found)] <= i {
			found = append(found, at)
		}
		at.Column++
	}
	for len(found) < len(offsets) {
		found = append(found, last)
	}
	return found
}

// skipSpace moves at to the next visible character and returns it, or -1.
func (d *Document) skipSpace(at *flow.Position) rune {
	for {
		switch line := d.line(at.Line); {
		case at.Line > len(d.lines):
			return -1
		case at.Column > len(line):
			at.Line, at.Column = at.Line+1, 1
		case unicode.IsSpace(line[at.Column-1]):
			at.Column++
		default:
			return line[at.Column-1]
		}
	}
}

// line returns the characters of a line, counted from 1.
func (d *Document) line(number int) []rune {
	if d.lines == nil {
		for line := range strings.SplitSeq(d.text, "\n") {
			d.lines = append(d.lines, []rune(line))
		}
	}
	if number < 1 || number > len(d.lines) {
		return nil
	}
	return d.lines[number-1]
}
