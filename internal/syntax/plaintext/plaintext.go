package plaintext

import (
	"fmt"
	"strings"
	"unicode"

	encoding "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// Decode returns a file's text with \n at its line ends. A byte-order mark is
// obeyed and dropped. Without one the bytes stay as they are.
func Decode(data []byte) string {
	data, _, _ = transform.Bytes(encoding.BOMOverride(transform.Nop), data) // bad UTF-16 is replaced, not refused
	return lineEnds.Replace(string(data))
}

// IsUnseen reports whether r shows as a space or as nothing, and is not ASCII.
func IsUnseen(r rune) bool { return r > unicode.MaxASCII && unicode.In(r, unicode.Zs, unicode.Cf) }

// IsQuote reports whether r is a typographic quotation mark.
func IsQuote(r rune) bool { return strings.ContainsRune("“”„‘’‚«»", r) }

// IsDash reports whether r is a typographic dash, minus or bullet.
func IsDash(r rune) bool { return strings.ContainsRune("‐‑‒–—−•", r) }

// IsLookalike reports whether r is one of those three kinds.
func IsLookalike(r rune) bool { return IsUnseen(r) || IsQuote(r) || IsDash(r) }

// Describe returns what a lookalike is, and its remedy.
func Describe(r rune) (what, hint string) {
	switch {
	case IsQuote(r):
		return fmt.Sprintf("a curly quote (%c) is not a quotation mark here", r), `type " or ' in its place, and turn off the editor's smart quotes`
	case IsDash(r):
		return fmt.Sprintf("%c (%U) is not the plain -", r, r), "type - in its place"
	case r == '\u00a0':
		return "a no-break space (U+00A0) is not a space here", "replace it with a plain space"
	case unicode.Is(unicode.Zs, r):
		return fmt.Sprintf("a typographic space (%U) is not a space here", r), "replace it with a plain space"
	}
	return fmt.Sprintf("there is an invisible character (%U)", r), "delete it, or type the line again"
}
