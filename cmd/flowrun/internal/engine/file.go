package engine

import (
	"fmt"
	"slices"

	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/internal/diag/suggest"
	"github.com/flowrun/flowrun/topologies"
)

// fileSpec is a topology file that serves as a block.
type fileSpec struct {
	Path   string
	Vars   map[string]string
	Prefix string // of its blocks' names
	// The sources and sinks that become ports, beside any that the file declares.
	Inputs, Outputs []string
}

// addFile adds a file's blocks and edges to g, and returns its ports.
func (e *engine) addFile(g *flow.Graph, spec *fileSpec, folder string) (ports []port, _ error) {
	inner, err := e.Load(spec.Path, topologies.Options{
		Registry: e.Registry, Vars: spec.Vars,
		TablePath: func(path string) (string, error) { return absolute(folder, "", path) },
		OnPort: func(p flow.Port, inner []flow.Endpoint) {
			ports = append(ports, port{p.Name, p.Output, p.Message, inner})
		},
	})
	if err != nil {
		return nil, err
	}
	for i, name := range slices.Concat(spec.Inputs, spec.Outputs) {
		p, err := cutOut(inner, name, i >= len(spec.Inputs))
		if err != nil {
			err.Pos.File = spec.Path
			return nil, err
		}
		ports = append(ports, p)
	}
	for _, node := range inner.Nodes {
		node.Name = spec.Prefix + node.Name
		if folder == "" { // or a path from a variable would start wherever the engine last was
			if err := anchor(node.Block, folder); err != nil {
				return nil, node.Blame(err)
			}
		}
		g.Nodes = append(g.Nodes, node)
	}
	for _, edge := range inner.Edges {
		edge.From.Block, edge.To.Block = spec.Prefix+edge.From.Block, spec.Prefix+edge.To.Block
		g.Edges = append(g.Edges, edge)
	}
	for _, p := range ports {
		for i := range p.inner {
			p.inner[i].Block = spec.Prefix + p.inner[i].Block
		}
	}
	return ports, nil
}

// cutOut removes a source or a sink, and returns the port that takes its place.
func cutOut(g *flow.Graph, name string, sink bool) (port, *flow.Error) {
	kind := "source"
	if sink {
		kind = "sink"
	}
	var names []string
	for _, node := range g.Nodes {
		own := flow.Ports(node.Block)
		if len(own) != 1 || own[0].Output == sink {
			continue
		}
		if names = append(names, node.Name); node.Name != name {
			continue
		}
		p := port{Name: name, Output: sink, Message: own[0].Message}
		for _, edge := range g.Edges {
			if edge.From.Block == name {
				p.inner = append(p.inner, edge.To)
			} else if edge.To.Block == name {
				p.inner = append(p.inner, edge.From)
			}
		}
		g.Remove(name)
		return p, nil
	}
	return port{}, &flow.Error{
		Message: fmt.Sprintf("it has no %s named %q", kind, name), Hint: suggest.Name(name, kind+"s", names),
	}
}
