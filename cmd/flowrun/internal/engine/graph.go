package engine

import (
	"encoding/json"
	"errors"
	"maps"
	"os"
	"reflect"
	"slices"

	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/internal/block/instance"
	"github.com/flowrun/flowrun/internal/block/params"
	"github.com/flowrun/flowrun/internal/sampleio/address"
	"github.com/flowrun/flowrun/internal/table"
)

// graphSpec is a graph as the interpreter sends it. The payload lists each block's parameters.
type graphSpec struct {
	Blocks  []blockSpec
	Edges   []struct{ From, To [2]string } // block and port
	Outputs []outputSpec
}

type blockSpec struct {
	Name, Type, Device string
	File               *fileSpec       // in the place of Type
	Python             json.RawMessage // likewise
}

// port is a port of one of the interpreter's blocks.
type port struct {
	Name    string `json:"name"`
	Output  bool   `json:"output"`
	Message bool   `json:"message"`

	inner []flow.Endpoint // that a topology file's port stands for
}

// parameters returns the values for one of a request's blocks.
func (q *request) parameters(block int) map[string]any {
	values, _ := q.value.([]any)[block].(map[string]any)
	return values
}

// enter follows the interpreter to its working directory, where the paths in files and tables start.
func (q *request) enter() error {
	if q.err != nil || q.Folder == "" {
		return q.err
	}
	return os.Chdir(q.Folder)
}

// ports lists the ports of each of a request's blocks.
func (e *engine) ports(q *request) ([][]port, error) {
	if err := q.enter(); err != nil {
		return nil, err
	}
	lists, errs := make([][]port, len(q.Graph.Blocks)), make([]error, len(q.Graph.Blocks))
	for i, spec := range q.Graph.Blocks {
		if spec.File != nil {
			lists[i], errs[i] = e.addFile(&flow.Graph{}, spec.File, q.Folder)
			continue
		}
		node := &flow.Node{Name: spec.Name}
		if node.Block, _, errs[i] = e.newBlock(spec, q.parameters(i), q.Folder); errs[i] != nil {
			errs[i] = node.Blame(errs[i])
			continue
		}
		if _, composite := node.Block.(flow.Composite); !composite {
			_, errs[i] = instance.New(node) // some ports follow from the parameters
		}
		for _, p := range flow.Ports(node.Block) {
			lists[i] = append(lists[i], port{Name: p.Name, Output: p.Output, Message: p.Message})
		}
	}
	return lists, errors.Join(errs...)
}

// newBlock also returns the files of the block's tables.
func (e *engine) newBlock(spec blockSpec, values map[string]any, folder string) (block flow.Block, tables []string, err error) {
	t, err := e.Registry.Lookup(spec.Type)
	if err != nil {
		return nil, nil, err
	}
	block, values = t.New(), maps.Clone(values)
	locate := func(path string) (string, error) {
		path, err := absolute(folder, "", path)
		tables = append(tables, path)
		return path, err
	}
	for _, p := range flow.Params(block) {
		if values[p.Name] == nil {
			continue
		}
		if values[p.Name], err = fromArrays(p, values[p.Name]); err == nil {
			values[p.Name], err = new(table.Set).Fill(block, p.Name, values[p.Name], locate)
		}
		if err != nil {
			return nil, nil, err
		}
	}
	if block, err = e.Registry.New(spec.Type, values); err != nil {
		return nil, nil, err
	}
	return block, tables, anchor(block, folder)
}

// fromArrays keeps a NumPy array of two numbers from being read as [re, im], as a list is.
func fromArrays(p flow.Param, value any) (any, error) {
	rows, _ := value.([]any)
	switch {
	case p.Type == "complex" && isArray(value):
		var list []complex128
		if err := flow.DecodeParam(&list, value); err != nil {
			return nil, &flow.Error{Param: p.Name, Message: p.Name + ": " + err.Error()}
		}
		return list, nil
	case p.Type == "list or design" && slices.ContainsFunc(rows, isArray):
		return nil, &flow.Error{
			Param: p.Name, Message: p.Name + ": expected an array of one dimension, not several rows",
			Hint: "give real or complex values in shape (N,); a filter (b, a) goes to iir, as second-order sections",
		}
	}
	return value, nil
}

// isArray tells a NumPy array, which comes as a slice of numbers, from a list.
func isArray(value any) bool {
	_, list := value.([]any)
	return !list && reflect.ValueOf(value).Kind() == reflect.Slice
}

// anchor makes every path in a block's parameters absolute.
func anchor(block flow.Block, folder string) error {
	return errors.Join(params.MapPaths(block, func(param, path string) (string, error) { return absolute(folder, param, path) })...)
}

// absolute keeps a parameter's path true when the working directory changes during the run.
func absolute(folder, param, path string) (string, error) {
	if path = address.Resolve(folder, path); address.IsRelative(path) {
		return "", &flow.Error{
			Param: param, Message: "the path " + path + " is relative, and the working directory has been removed",
			Hint: "give an absolute path, or call os.chdir",
		}
	}
	return path, nil
}

// graph makes the request's blocks, and joins them to the run's inputs and outputs.
func (r *run) graph(q *request) (*flow.Graph, error) {
	g, files := &flow.Graph{}, map[string][]port{}
	errs := []error{q.enter()}
	if errs[0] != nil {
		return nil, errs[0]
	}
	for i, spec := range q.Inputs {
		g.Add(spec.Name, r.inlets[i].block(spec)).Type = "input"
	}
	for i, spec := range q.Graph.Blocks {
		var block flow.Block
		var tables []string
		var err error
		switch {
		case spec.File != nil:
			files[spec.Name], err = r.engine.addFile(g, spec.File, q.Folder)
			errs = append(errs, err)
			continue
		case spec.Python != nil:
			block, err = r.pythonBlock(spec)
		default:
			block, tables, err = r.engine.newBlock(spec, q.parameters(i), q.Folder)
		}
		if err != nil {
			errs = append(errs, (&flow.Node{Name: spec.Name}).Blame(err))
			continue
		}
		node := g.Add(spec.Name, block)
		node.Reads = tables
		node.Type, node.Device = spec.Type, spec.Device
	}
	for i, spec := range q.Graph.Outputs {
		g.Add(spec.Name, r.outlets[i].block(spec)).Type = "output"
	}
	g.Edges = append(g.Edges, q.Graph.edges(files)...)
	return g, errors.Join(errs...)
}

// edges takes the ports of each topology file, by its block's name.
func (g *graphSpec) edges(files map[string][]port) (edges []flow.Edge) {
	for _, edge := range g.Edges {
		for _, from := range follow(files, edge.From, true) {
			for _, to := range follow(files, edge.To, false) {
				edges = append(edges, flow.Edge{From: from, To: to})
			}
		}
	}
	return edges
}

// follow leads an edge's end on to the blocks inside a topology file.
func follow(files map[string][]port, end [2]string, output bool) []flow.Endpoint {
	for _, p := range files[end[0]] {
		if p.Name == end[1] && p.Output == output {
			return p.inner
		}
	}
	return []flow.Endpoint{{Block: end[0], Port: end[1]}}
}
