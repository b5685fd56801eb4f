package cluster

import (
	"errors"
	"slices"

	"github.com/flowrun/flowrun/blocks/opencl"
	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/internal/block/compose"
	"github.com/flowrun/flowrun/internal/block/instance"
	"github.com/flowrun/flowrun/internal/block/params"
	"github.com/flowrun/flowrun/internal/cluster/confine"
	"github.com/flowrun/flowrun/scheduler"
)

// prepare serves the requests that lead up to a part's start.
func (p *part) prepare(q *request, a *reply) (err error) {
	p.preparing.Lock()
	defer p.preparing.Unlock()
	switch {
	case p.running.Load() != nil:
		return nil // it is a late repeat
	case p.life.Err() != nil:
		return scheduler.ErrEnded
	case q.Verb == loadVerb:
		return p.load(q, a)
	case q.Verb == setupVerb:
		return p.setUp(q, a)
	}
	if p.cuts = q.Cuts; p.node != nil {
		if err := p.root.Graph(p.graph(q, false)); err != nil {
			return err
		}
	}
	options := p.tuning.options(p.logger)
	switch q.Verb {
	case explainVerb:
		a.Plan, err = scheduler.Explain(p.graph(q, false), options)
	case checkVerb:
		err = scheduler.Check(p.graph(q, false), options)
	default:
		err = p.start(p.graph(q, true), options)
	}
	return err
}

func (p *part) load(q *request, a *reply) error {
	if p.tuning = q.Tuning; p.blocks == nil {
		if err := p.makeBlocks(q); err != nil {
			return err
		}
	}
	var errs []error
	for _, node := range p.blocks {
		b, err := instance.New(instance.CopyNode(node))
		if errs = append(errs, err); err == nil {
			a.Blocks = append(a.Blocks, description{node.Name, flow.Ports(b.Block), params.List(b.Block)})
		}
	}
	return errors.Join(errs...)
}

func (p *part) makeBlocks(q *request) error {
	p.root = p.node.Root
	if slices.ContainsFunc(q.Blocks, func(b blockSpec) bool { return b.Folder != "" }) && p.mirror == "" {
		p.mu.Lock()
		err := p.mirror.fill(q.Files)
		p.mu.Unlock()
		if err != nil {
			return err
		}
	}
	if p.mirror != "" {
		p.root = p.root.With(string(p.mirror))
	}
	var g flow.Graph
	var errs []error
	for _, spec := range q.Blocks {
		node := &spec.Node
		decoded, err := decodeValue(spec.Values)
		if values, _ := decoded.(map[string]any); err == nil {
			node.Block, err = p.node.Registry.New(node.Type, values)
		}
		if kernel, ok := node.Block.(*opencl.Kernel); ok {
			p.mirror.adopt(kernel, spec.Folder)
		}
		if err == nil {
			err = p.root.Block(node)
		}
		g.Nodes, errs = append(g.Nodes, node), append(errs, node.Blame(err))
	}
	if err := errors.Join(errs...); err != nil {
		return err
	}
	flat, err := compose.Flatten(&g)
	if err == nil {
		p.blocks = flat.Nodes
	}
	return err
}

func (p *part) setUp(q *request, a *reply) error {
	i := slices.IndexFunc(p.blocks, func(n *flow.Node) bool { return n.Name == q.Block })
	if i < 0 {
		return errors.New("it has no block " + q.Block)
	}
	b, err := instance.New(instance.CopyNode(p.blocks[i]))
	if err != nil {
		return err
	}
	if len(q.In) != len(b.In) {
		return b.Blame(errors.New("its ports have changed"))
	}
	if err := b.Configure(q.In); errors.As(err, new(*flow.TypeError)) {
		return nil // the controller finds it too, and knows the writer's name
	} else if err != nil {
		return err
	}
	if p.node != nil {
		if err := p.root.Setup(b.Node, b.Setup); err != nil {
			return err
		}
	}
	a.Setup = b.Setup
	a.Setup.Reads, a.Setup.Writes = identities(b.Setup.Reads), identities(b.Setup.Writes)
	return nil
}

// confined returns a live value with any path in it under the root, or refuses it.
func (p *part) confined(running *scheduler.Running, node *flow.Node, param string, value any) (any, error) {
	if confine.Slot(node, param) == nil {
		return value, nil
	}
	at, timed := value.(flow.At)
	if timed {
		value = at.Value
	}
	// The running block is not ours to copy, so a fresh one is given its values.
	kind, err := p.node.Registry.Lookup(node.Type)
	if err != nil {
		return nil, err
	}
	trial := &flow.Node{Name: node.Name, Pos: node.Pos, Block: kind.New()}
	params.SetFolder(trial.Block, string(p.mirror))
	for _, info := range params.List(trial.Block) {
		if now, err := running.Get(node.Name, info.Name); err == nil {
			_ = params.Difference{Info: info, Value: now}.Apply(trial.Block) // it was valid there
		}
	}
	if fault := params.Set(trial.Block, param, value); fault != nil {
		return nil, trial.Blame(fault)
	}
	if err := p.root.Block(trial); err != nil {
		return nil, err
	}
	info, _ := params.Find(trial.Block, param)
	if at.Value = params.Get(trial.Block, info.Name); timed {
		return at, nil
	}
	return at.Value, nil
}
