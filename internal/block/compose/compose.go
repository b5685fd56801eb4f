package compose

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/internal/block/instance"
	"github.com/flowrun/flowrun/internal/block/params"
	"github.com/flowrun/flowrun/internal/diag/suggest"
)

const deepest = 32

// Flatten returns a graph in which each composite has become its blocks. g is
// not changed, and is itself the result where it has none.
func Flatten(g *flow.Graph) (*flow.Graph, error) {
	if err := g.Err(); err != nil {
		return nil, err
	}
	isComposite := func(n *flow.Node) bool { _, ok := n.Block.(flow.Composite); return ok }
	for depth := 0; slices.ContainsFunc(g.Nodes, isComposite); depth++ {
		flat, opened := &flow.Graph{}, map[string]*inside{}
		for _, node := range g.Nodes {
			switch {
			case !isComposite(node):
				flat.Nodes = append(flat.Nodes, node)
			case depth == deepest:
				return nil, node.Blame(fmt.Errorf("composite blocks are nested past the limit of %d levels", deepest))
			default:
				in, err := open(node, flat)
				if err != nil {
					return nil, node.Blame(err)
				}
				opened[node.Name] = in
			}
		}
		if err := join(flat, g.Edges, opened); err != nil {
			return nil, err
		}
		g = flat
	}
	return g, nil
}

// inside has, for each port of a composite, the inner ports that it stands for.
type inside struct {
	ports []flow.Port
	ends  [][]flow.Endpoint
}

func (in *inside) find(name string, output bool) int {
	return slices.IndexFunc(in.ports, func(p flow.Port) bool { return p.Output == output && strings.EqualFold(p.Name, name) })
}

// open adds a composite's blocks and inner edges to flat.
func open(node *flow.Node, flat *flow.Graph) (*inside, error) {
	inner, err := compose(node.Block.(flow.Composite))
	if err != nil {
		return nil, err
	}
	in := &inside{ports: flow.Ports(node.Block)}
	in.ends = make([][]flow.Endpoint, len(in.ports))
	for _, n := range inner.Nodes {
		if in.find(n.Name, false) >= 0 || in.find(n.Name, true) >= 0 {
			return nil, fmt.Errorf("%q names both a port and a block inside it", n.Name)
		}
		n.Name, n.Pos = node.Name+"/"+n.Name, node.Pos
		n.Node = cmp.Or(n.Node, node.Node)
		_, nested := n.Block.(flow.Composite)
		if _, device := instance.Implementations(n.Block); n.Device == "" && (device || nested) {
			n.Device = node.Device
		}
		flat.Nodes = append(flat.Nodes, n)
	}
	for _, e := range inner.Edges {
		input, output := in.find(e.From.Block, false), in.find(e.To.Block, true)
		e.From = flow.Endpoint{Block: node.Name + "/" + e.From.Block, Port: e.From.Port, Pos: node.Pos}
		e.To = flow.Endpoint{Block: node.Name + "/" + e.To.Block, Port: e.To.Port, Pos: node.Pos}
		switch {
		case input >= 0 && output >= 0:
			return nil, &flow.Error{Message: "it joins an input straight to an output", Hint: "put a block between them"}
		case input >= 0:
			in.ends[input] = append(in.ends[input], e.To)
		case output >= 0:
			in.ends[output] = append(in.ends[output], e.From)
		default:
			flat.Edges = append(flat.Edges, e)
		}
	}
	if i := slices.IndexFunc(in.ends, func(ends []flow.Endpoint) bool { return ends == nil }); i >= 0 {
		return nil, fmt.Errorf("its port %q is joined to nothing inside it", in.ports[i].Name)
	}
	return in, nil
}

func compose(block flow.Composite) (g *flow.Graph, err error) {
	defer func() {
		if value := recover(); value != nil {
			err = instance.Panicked(value)
		}
	}()
	if err := instance.CheckHooks(block); err != nil {
		return nil, err
	}
	for _, fault := range params.Check(block) {
		err = errors.Join(err, fault)
	}
	if init, ok := block.(interface{ Init() error }); ok && err == nil {
		err = init.Init()
	}
	if g = new(flow.Graph); err == nil {
		err = cmp.Or(block.Compose(g), g.Err())
	}
	return g, err
}

// join adds the outer edges, led on to the blocks inside.
func join(flat *flow.Graph, edges []flow.Edge, opened map[string]*inside) error {
	var errs []error
	for _, e := range edges {
		from, errFrom := opened[e.From.Block].follow(e.From, true)
		to, errTo := opened[e.To.Block].follow(e.To, false)
		errs = append(errs, errFrom, errTo)
		for _, f := range from {
			for _, t := range to {
				flat.Edges = append(flat.Edges, flow.Edge{From: f, To: t})
			}
		}
	}
	return errors.Join(errs...)
}

// follow takes an end that names no port to mean the only one, or else the only stream.
func (in *inside) follow(end flow.Endpoint, output bool) ([]flow.Endpoint, error) {
	if in == nil {
		return []flow.Endpoint{end}, nil
	}
	var names, streams []string
	for _, p := range in.ports {
		if p.Output == output {
			if names = append(names, p.Name); !p.Message {
				streams = append(streams, p.Name)
			}
		}
	}
	name := end.Port
	for _, only := range [][]string{names, streams} {
		if name == "" && len(only) == 1 {
			name = only[0]
		}
	}
	if i := in.find(name, output); i >= 0 {
		return in.ends[i], nil
	}
	side := "input"
	if output {
		side = "output"
	}
	fault := &flow.Error{Pos: end.Pos, Block: end.Block, Message: fmt.Sprintf("it has no %s %q", side, name), Hint: suggest.Name(name, side+"s", names)}
	if name == "" {
		fault.Message = fmt.Sprintf("it has %d %ss, so an edge must name one", len(names), side)
	}
	return nil, fault
}
