package draft

import (
	"errors"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/flowrun/flowrun/internal/syntax/document"
)

// Draft is a topology's text with its nodes.
type Draft struct {
	name, text string
	root       *yaml.Node
}

// Parse reads a text whose lines end in \n.
func Parse(name, text string) (*Draft, error) {
	doc, err := document.Parse(name, []byte(text))
	if err != nil {
		return nil, err
	}
	if doc.Root == nil || doc.Root.Kind != yaml.MappingNode {
		return nil, errors.New("a topology is a mapping with blocks and connect")
	}
	return &Draft{name, text, doc.Root}, nil
}

// Text returns the text with the changes so far.
func (d *Draft) Text() string { return d.text }

// width is the nodes in one entry of a collection.
func width(collection *yaml.Node) int {
	if collection.Kind == yaml.MappingNode {
		return 2
	}
	return 1
}

// splice replaces the entry at index i of the last collection in path, or adds
// one where i is past its end. path leads down from the root. The draft then has new nodes.
func (d *Draft) splice(path []*yaml.Node, i int, with ...*yaml.Node) error {
	parent := path[len(path)-1]
	old := slices.Clone(parent.Content)
	parent.Content = slices.Replace(parent.Content, i, min(i+width(parent), len(old)), with...)
	// An entry has lines of its own only in a block collection that is not empty.
	for len(path) > 1 && (parent.Style&yaml.FlowStyle != 0 || len(old) == 0 || len(parent.Content) == 0) {
		child := parent
		path = path[:len(path)-1]
		parent = path[len(path)-1]
		i = max(0, slices.Index(parent.Content, child)+1-width(parent))
		old, with = parent.Content, parent.Content[i:i+width(parent)]
	}
	patchable := parent.Style&yaml.FlowStyle == 0 && len(old) > 0
	if d.root.Style&yaml.FlowStyle != 0 { // it would be written on one line
		d.root.Style = 0
		for i := 1; i < len(d.root.Content); i += 2 {
			d.root.Content[i].Style &^= yaml.FlowStyle
		}
	}
	whole, err := encode(d.root)
	if err != nil {
		return err
	}
	fresh, err := Parse(d.name, whole)
	if err != nil {
		return err
	}
	if patchable {
		// Where the lines are laid out so that this goes wrong, the whole is written anew.
		for _, spaced := range []bool{true, false} {
			if patched, err := Parse(d.name, d.patch(parent, old, i, with, spaced)); err == nil && reflect.DeepEqual(content(patched.root), content(fresh.root)) {
				fresh = patched
				break
			}
		}
	}
	*d = *fresh
	return nil
}

// patch gives the text with the lines of one entry replaced. spaced keeps their
// spacing, and takes a removed entry's comment along.
func (d *Draft) patch(parent *yaml.Node, old []*yaml.Node, i int, with []*yaml.Node, spaced bool) string {
	lines := strings.Split(d.text, "\n")
	from := min(old[min(i, len(old)-width(parent))].Line, len(lines)) - 1
	indent, to := indentOf(lines[from]), from+1
	for n := to; n < len(lines); n++ {
		line := strings.TrimSpace(lines[n])
		if line == "" || line[0] == '#' {
			continue
		}
		// A key's list may be as far left as the key, and so may its closing bracket.
		if depth := indentOf(lines[n]); depth < indent || depth == indent && (parent.Kind != yaml.MappingNode || !strings.ContainsRune("-]}", rune(line[0]))) {
			break
		}
		to = n + 1
	}
	if i == len(old) {
		from = to
	}
	var added []string
	if len(with) > 0 {
		// The comments above and below are outside these lines, and stay there.
		with[0].HeadComment = ""
		dropFeet(with)
		text, _ := encode(&yaml.Node{Kind: parent.Kind, Content: with}) // the whole has been encoded
		for line := range strings.SplitSeq(strings.TrimSuffix(text, "\n"), "\n") {
			if line != "" {
				line = strings.Repeat(" ", indent) + line
			}
			added = append(added, line)
		}
	}
	switch {
	case !spaced:
	case len(added) == 0 && from < to:
		from, to = withComment(lines, from, to, keys(parent))
	case len(added) > 0 && from == to:
		added[0] = alignValue(added[0], lines, old)
	case len(added) > 0:
		added = keepSpacing(lines, from, to, added)
	}
	return strings.Join(slices.Replace(lines, from, to, added...), "\n")
}

func dropFeet(nodes []*yaml.Node) {
	for _, n := range nodes[max(0, len(nodes)-2):] {
		n.FootComment = ""
		dropFeet(n.Content)
	}
}

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " ")) }

// content is what a node says, without its style.
func content(n *yaml.Node) []any {
	said := []any{n.Kind, n.Value, n.Anchor}
	for _, child := range n.Content {
		said = append(said, content(child))
	}
	return said
}

func encode(n *yaml.Node) (string, error) {
	var text strings.Builder
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	err := errors.Join(encoder.Encode(n), encoder.Close())
	return strings.ReplaceAll(text.String(), "!!merge <<", "<<"), err
}

func scalar(text string) *yaml.Node { return &yaml.Node{Kind: yaml.ScalarNode, Value: text} }

// find gives the index of a mapping's key, as written or else in any letter
// case. Where there is none it gives the index past the end, and a nil value.
func find(mapping *yaml.Node, key string) (int, *yaml.Node) {
	if mapping == nil || mapping.Kind != yaml.MappingNode {
		return 0, nil
	}
	for _, same := range []func(a, b string) bool{func(a, b string) bool { return a == b }, strings.EqualFold} {
		for i := 0; i < len(mapping.Content); i += 2 {
			if same(mapping.Content[i].Value, key) {
				return i, mapping.Content[i+1]
			}
		}
	}
	return len(mapping.Content), nil
}
