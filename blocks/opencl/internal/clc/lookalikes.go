package clc

import (
	"strings"
	"unicode/utf8"

	"github.com/flowrun/flowrun/internal/syntax/plaintext"
)

// lookalikeIn returns the fault of the first curly quote, dash or odd space
// among tokens, or nil. A compiler would only say that it expected something else.
func (u *unit) lookalikeIn(tokens []Token) error {
	if tokens[0].first && tokens[0].Text == "#" {
		switch textAt(tokens, 1) {
		case "error", "warning", "pragma": // these may hold prose
			return nil
		case "include": // and a file's name anything
			tokens = tokens[:min(3, len(tokens))]
		}
	}
	for _, t := range tokens {
		if at := strings.IndexFunc(t.Text, plaintext.IsLookalike); at >= 0 && t.Kind != Quoted {
			r, _ := utf8.DecodeRuneInString(t.Text[at:])
			what, hint := plaintext.Describe(r)
			return u.faultAt(t.Start+at, what, hint)
		}
	}
	return nil
}
