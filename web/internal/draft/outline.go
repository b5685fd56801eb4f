package draft

import (
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/flowrun/flowrun/internal/diag/faults"
	"github.com/flowrun/flowrun/internal/syntax/document"
)

// Block is an entry under blocks. Params holds each value as it would be typed.
type Block struct {
	Name, Type string
	Line       int
	Params     map[string]string
}

// Blocks lists the file's own blocks.
func (d *Draft) Blocks() (list []Block) {
	_, blocks := find(d.root, "blocks")
	if blocks == nil || blocks.Kind != yaml.MappingNode {
		return nil
	}
	doc, ignored := &document.Document{Name: d.name, Root: d.root}, &faults.List{}
	for _, entry := range doc.Entries(blocks, document.Exact, ignored) {
		b := Block{Name: entry.Name, Line: entry.Key.Line, Params: map[string]string{}}
		if entry.Value.Kind == yaml.MappingNode {
			for _, p := range doc.Entries(entry.Value, strings.ToLower, ignored) {
				b.Params[strings.ToLower(p.Name)] = typed(p.Value)
			}
		}
		b.Type = b.Params["type"]
		delete(b.Params, "type")
		list = append(list, b)
	}
	return list
}

// Ports lists the inputs and outputs that the file has as a composite block.
func (d *Draft) Ports() (inputs, outputs []string) {
	_, ports := find(d.root, "ports")
	_, in := find(ports, "inputs")
	_, out := find(ports, "outputs")
	return keys(in), keys(out)
}

func typed(n *yaml.Node) string {
	if n.Kind == yaml.ScalarNode {
		return n.Value
	}
	text, _ := encode(&yaml.Node{Kind: n.Kind, Style: yaml.FlowStyle, Content: n.Content}) // it was read from YAML
	return strings.TrimSpace(text)
}

// Edges lists the ends of each arrow, as "block" or "block.port".
func (d *Draft) Edges() (edges [][2]string) {
	for _, chain := range d.chains() {
		edges = append(edges, d.edgesOf(words(chain))...)
	}
	return edges
}

func (d *Draft) chains() []*yaml.Node {
	if _, section := find(d.root, "connect"); section != nil && section.Kind == yaml.SequenceNode {
		return section.Content
	}
	return nil
}

func words(chain *yaml.Node) []string {
	names := strings.Split(document.Follow(chain).Value, "->")
	for i := range names {
		names[i] = strings.TrimSpace(names[i])
	}
	return names
}

// edgesOf knows that a port is an output only at the start of a chain.
func (d *Draft) edgesOf(names []string) (edges [][2]string) {
	for i, from := range names[:len(names)-1] {
		if i > 0 {
			from = blockOf(from)
		}
		edges = append(edges, [2]string{d.resolve(from), d.resolve(names[i+1])})
	}
	return edges
}

func blockOf(end string) string {
	name, _, _ := strings.Cut(end, ".")
	return strings.TrimSpace(name)
}

// resolve spells an end's block as its entry does.
func (d *Draft) resolve(end string) string {
	name := blockOf(end)
	_, blocks := find(d.root, "blocks")
	if i, block := find(blocks, name); block != nil {
		name = blocks.Content[i].Value
	}
	if _, port, ok := strings.Cut(end, "."); ok {
		name += "." + strings.TrimSpace(port)
	}
	return name
}
