// Package plaintext reads text as editors save it, and names the characters
// that word processors and web pages put in place of plain ones. It knows no
// file format.
package plaintext
