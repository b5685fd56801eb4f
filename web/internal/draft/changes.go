package draft

import (
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/flowrun/flowrun/internal/syntax/document"
)

// Change is one edit. Op is add (Block, Type), remove (Block), set (Block,
// Param, and Value as YAML, or empty to unset), connect or disconnect (From, To).
type Change struct {
	Op    string `json:"op"`
	Block string `json:"block"`
	Type  string `json:"type"`
	Param string `json:"param"`
	Value string `json:"value"`
	From  string `json:"from"`
	To    string `json:"to"`
}

// Apply makes a change. After an error the draft is not to be used.
func (d *Draft) Apply(c Change) error {
	_, blocks := find(d.root, "blocks")
	i, block := find(blocks, c.Block)
	if block == nil && (c.Op == "remove" || c.Op == "set") {
		return fmt.Errorf("the file has no block %q", c.Block)
	}
	switch c.Op {
	case "add":
		if block != nil || strings.TrimSpace(c.Block) == "" || strings.ContainsAny(c.Block, "./\n") || strings.Contains(c.Block, "->") {
			return fmt.Errorf("a new block cannot be named %q: give a name that is free and has no . or / or ->", c.Block)
		}
		return d.add("blocks", yaml.MappingNode, scalar(c.Block), inline(scalar("type"), scalar(c.Type)))
	case "remove":
		name := blocks.Content[i].Value
		if err := d.cut(func(from, to string) bool { return blockOf(from) == name || blockOf(to) == name }); err != nil {
			return err
		}
		_, blocks = find(d.root, "blocks")
		return d.splice([]*yaml.Node{d.root, blocks}, i)
	case "set":
		return d.set(blocks, i, c)
	case "connect":
		for _, end := range []string{c.From, c.To} {
			if _, block := find(blocks, blockOf(end)); block == nil || strings.Contains(end, "->") {
				return fmt.Errorf("%q is not a block or a port of one", end)
			}
		}
		return d.add("connect", yaml.SequenceNode, scalar(c.From+" -> "+c.To))
	case "disconnect":
		edge := [2]string{d.resolve(c.From), d.resolve(c.To)}
		if !slices.Contains(d.Edges(), edge) {
			return fmt.Errorf("the file has no edge %s -> %s", c.From, c.To)
		}
		return d.cut(func(from, to string) bool { return edge == [2]string{from, to} })
	}
	return fmt.Errorf("op is add, remove, set, connect or disconnect, not %q", c.Op)
}

func inline(entries ...*yaml.Node) *yaml.Node {
	return &yaml.Node{Kind: yaml.MappingNode, Style: yaml.FlowStyle, Content: entries}
}

// add puts an entry at the end of a section, which may be missing or empty.
func (d *Draft) add(key string, kind yaml.Kind, entry ...*yaml.Node) error {
	i, section := find(d.root, key)
	switch {
	case document.IsNull(section) || section.Kind == kind && len(section.Content) == 0:
		return d.splice([]*yaml.Node{d.root}, i, scalar(key), &yaml.Node{Kind: kind, Content: entry})
	case section.Kind != kind:
		return fmt.Errorf("%s is not written as the editor expects; change the text instead", key)
	}
	return d.splice([]*yaml.Node{d.root, section}, len(section.Content), entry...)
}

func (d *Draft) set(blocks *yaml.Node, at int, c Change) error {
	var entry []*yaml.Node
	if strings.TrimSpace(c.Value) != "" {
		entry = []*yaml.Node{scalar(c.Param), scalar(c.Value)}
		if strings.ContainsAny(strings.TrimSpace(c.Value)[:1], `[{"'*|`) {
			doc, err := document.Parse(c.Param, []byte(c.Value))
			if err != nil {
				return err
			}
			entry[1] = doc.Root
		}
	}
	block := blocks.Content[at+1]
	if block.Kind == yaml.AliasNode {
		return d.splice([]*yaml.Node{d.root, blocks}, at, blocks.Content[at], inline(append([]*yaml.Node{scalar("<<"), block}, entry...)...))
	}
	if block.Kind != yaml.MappingNode {
		return fmt.Errorf("%q is not a mapping with a type", c.Block)
	}
	i, old := find(block, c.Param)
	if old != nil && entry != nil {
		entry[0], entry[1].LineComment, entry[1].Anchor = block.Content[i], old.LineComment, old.Anchor
	}
	return d.splice([]*yaml.Node{d.root, blocks, block}, i, entry...)
}

// cut takes edges out of their chains, and leaves the rest of each chain in its place.
func (d *Draft) cut(drop func(from, to string) bool) error {
	for i := len(d.chains()) - 1; i >= 0; i-- {
		chain := d.chains()[i]
		names := words(chain)
		var pieces []*yaml.Node
		piece, changed := []string{names[0]}, false
		flush := func() {
			if len(piece) > 1 {
				pieces = append(pieces, scalar(strings.Join(piece, " -> ")))
			}
		}
		for n, edge := range d.edgesOf(names) {
			if drop(edge[0], edge[1]) {
				flush()
				piece, changed = []string{blockOf(names[n+1])}, true
			} else {
				piece = append(piece, names[n+1])
			}
		}
		if flush(); !changed {
			continue
		}
		if len(pieces) > 0 {
			pieces[0].HeadComment, pieces[0].LineComment = chain.HeadComment, chain.LineComment
		}
		_, section := find(d.root, "connect")
		if err := d.splice([]*yaml.Node{d.root, section}, i, pieces...); err != nil {
			return err
		}
	}
	return nil
}
