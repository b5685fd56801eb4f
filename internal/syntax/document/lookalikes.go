package document

import (
	"regexp"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/internal/diag/faults"
	"github.com/flowrun/flowrun/internal/syntax/plaintext"
)

// Text from a web page or a word processor has characters that look like
// YAML's own. They break the parse or, worse, become part of a value.

// stranger finds a character that is not ASCII where YAML's punctuation would
// be: in an indent, or after a dash, a key or a bracket.
var stranger = regexp.MustCompile(`(?m)(?:^ *-? *|^[^#\n]*?[:{\[,] *)([^\x00-\x7f])`)

// lookalikeInText returns the fault of the first lookalike at such a place, up
// to a line, or nil.
func (d *Document) lookalikeInText(lastLine int) error {
	const mostTried = 1000
	for _, m := range stranger.FindAllStringSubmatchIndex(d.text, mostTried) {
		if r, _ := utf8.DecodeRuneInString(d.text[m[2]:]); plaintext.IsLookalike(r) {
			if pos := d.posOf(m[2]); pos.Line <= lastLine {
				return lookalikeFault(pos, r)
			}
			break
		}
	}
	return nil
}

// lookalikeIn returns the fault of a value with no quotes whose first or last
// character was meant as punctuation, or nil.
func (d *Document) lookalikeIn(n *yaml.Node) error {
	if n.Kind != yaml.ScalarNode || n.Style != 0 {
		return nil
	}
	first, size := utf8.DecodeRuneInString(n.Value)
	if plaintext.IsQuote(first) || plaintext.IsUnseen(first) || plaintext.IsDash(first) && strings.HasPrefix(n.Value[size:], " ") {
		return lookalikeFault(d.Pos(n), first)
	}
	value, _, _ := strings.Cut(n.Value, "#") // which starts a comment only after a plain space
	if last, _ := utf8.DecodeLastRuneInString(value); plaintext.IsUnseen(last) {
		pos := d.Pos(n)
		pos.Column += utf8.RuneCountInString(value) - 1
		return lookalikeFault(pos, last)
	}
	return nil
}

func lookalikeFault(pos flow.Position, r rune) error {
	what, hint := plaintext.Describe(r)
	return faults.At(pos, hint, "%s", what)
}

// encodingFault returns the fault of the first byte that is not text, or nil.
func (d *Document) encodingFault() error {
	if at := strings.IndexByte(d.text, 0); at >= 0 {
		return faults.At(d.posOf(at), "save a topology as UTF-8; give a recording to a file_source block", "the file has a zero byte, so it is binary, or UTF-16 with no byte-order mark")
	}
	for at, r := range d.text {
		if r == utf8.RuneError && !strings.HasPrefix(d.text[at:], string(utf8.RuneError)) {
			return faults.At(d.posOf(at), "save the file as UTF-8", "the byte %#x is not UTF-8", d.text[at])
		}
	}
	if strings.HasPrefix(d.text, `{\rtf`) {
		return faults.At(d.posOf(0), "save it as plain text", "the file is rich text (RTF)")
	}
	return nil
}

// posOf returns the place of a byte of the text.
func (d *Document) posOf(offset int) flow.Position {
	before := d.text[:offset]
	line := before[strings.LastIndexByte(before, '\n')+1:]
	return flow.Position{File: d.Name, Line: 1 + strings.Count(before, "\n"), Column: 1 + utf8.RuneCountInString(line)}
}
