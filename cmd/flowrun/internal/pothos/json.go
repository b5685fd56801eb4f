package pothos

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/internal/diag/faults"
	"github.com/flowrun/flowrun/internal/diag/limits"
	"github.com/flowrun/flowrun/internal/syntax/plaintext"
)

// node is a JSON value with its place. A nil node is an absent one.
type node struct {
	token json.Token // a scalar, or the opening delimiter
	items []*node
	keys  []string // of an object, beside items
	pos   flow.Position
}

func (n *node) isList() bool   { return n != nil && n.token == json.Delim('[') }
func (n *node) isObject() bool { return n != nil && n.token == json.Delim('{') }

func (n *node) get(key string) *node {
	if n.isObject() {
		for i := len(n.keys) - 1; i >= 0; i-- {
			if n.keys[i] == key {
				return n.items[i]
			}
		}
	}
	return nil
}

// text returns a scalar as it was written, and "" for all else.
func (n *node) text() string {
	if n == nil || n.token == nil || n.isList() || n.isObject() {
		return ""
	}
	return fmt.Sprint(n.token)
}

type jsonReader struct {
	*json.Decoder
	text   []byte
	offset int // of pos
	pos    flow.Position
	values int
}

func readJSON(name string, text []byte) (*node, error) {
	if len(text) > limits.FileBytes {
		return nil, faults.At(flow.Position{File: name}, "check that this is the design", "the file is over the limit of %d MiB", limits.FileBytes>>20)
	}
	text = []byte(plaintext.Decode(text))
	r := &jsonReader{Decoder: json.NewDecoder(bytes.NewReader(text)), text: text, pos: flow.Position{File: name, Line: 1, Column: 1}}
	r.UseNumber()
	root, err := r.value(0)
	if err != nil {
		return nil, err
	}
	pos := r.next()
	if _, err := r.Token(); !errors.Is(err, io.EOF) {
		return nil, faults.At(pos, "remove it", "there is text after the JSON")
	}
	return root, nil
}

// next returns the place of the next token.
func (r *jsonReader) next() flow.Position {
	for ; r.offset < len(r.text); r.offset++ {
		switch c := r.text[r.offset]; {
		case r.offset >= int(r.InputOffset()) && !strings.ContainsRune(" \t\r\n,:", rune(c)):
			return r.pos
		case c == '\n':
			r.pos.Line, r.pos.Column = r.pos.Line+1, 1
		case utf8.RuneStart(c):
			r.pos.Column++
		}
	}
	return r.pos
}

func (r *jsonReader) token() (*node, error) {
	n := &node{pos: r.next()}
	var err error
	if n.token, err = r.Token(); errors.Is(err, io.EOF) {
		err = io.ErrUnexpectedEOF
	}
	if err != nil {
		return nil, faults.At(n.pos, "a Pothos file is strict JSON, with no comments and no comma before ] or }", "this is not JSON: %v", err)
	}
	return n, nil
}

func (r *jsonReader) value(depth int) (*node, error) {
	n, err := r.token()
	if r.values++; err != nil {
		return nil, err
	}
	if depth > limits.Nesting || r.values > mostValues {
		return nil, faults.At(n.pos, "check that this is the design", "the file is over the limit of %d levels or %d values", limits.Nesting, mostValues)
	}
	if !n.isList() && !n.isObject() {
		return n, nil
	}
	for r.More() {
		if n.isObject() {
			key, err := r.token()
			if err != nil {
				return nil, err
			}
			n.keys = append(n.keys, key.text())
		}
		item, err := r.value(depth + 1)
		if err != nil {
			return nil, err
		}
		n.items = append(n.items, item)
	}
	_, err = r.token()
	return n, err
}
