package endpoint

import (
	"errors"
	"io"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/internal/block/instance"
	"github.com/flowrun/flowrun/internal/block/params"
	"github.com/flowrun/flowrun/internal/block/port"
	"github.com/flowrun/flowrun/internal/diag/suggest"
	"github.com/flowrun/flowrun/internal/sampleio/address"
)

// delegate is a block that does the work of a source or a sink.
type delegate interface {
	Setup(*flow.Setup) error
	Open(*flow.Env) error
	flow.Worker
	io.Closer
}

// kind is what a scheme stands for: a block, and the parameter that takes the
// rest of the address.
type kind struct {
	block func() delegate
	param string
}

// choose returns the block for a path, with the options after its "?" set.
func choose(kinds map[string]kind, path flow.Path) (delegate, error) {
	scheme, rest := address.Split(string(path))
	k, ok := kinds[scheme]
	if !ok {
		return nil, &flow.Error{
			Param: "path", Message: "unknown kind of address " + scheme + ":",
			Hint: suggest.Name(scheme, "kinds", slices.Sorted(maps.Keys(kinds))[1:]),
		}
	}
	values := map[string]any{}
	if scheme != "" {
		var query string
		rest, query, _ = strings.Cut(rest, "?")
		options, err := url.ParseQuery(query)
		if err != nil {
			return nil, &flow.Error{Param: "path", Err: err, Hint: "write options like ?listen=true&drop=true"}
		}
		for name := range options {
			values[name] = options.Get(name)
		}
	}
	values[k.param] = rest
	block := k.block()
	for _, p := range params.List(block) {
		if p.Default != "" && values[p.Name] == nil {
			values[p.Name] = p.Default
		}
	}
	for _, name := range slices.Sorted(maps.Keys(values)) {
		if fault := params.Set(block, name, values[name]); fault != nil {
			return nil, &flow.Error{Param: "path", Message: fault.Message, Hint: fault.Hint}
		}
	}
	return block, nil
}

// offer sets a parameter, if the block has it.
func offer(block delegate, name string, value any) error {
	if _, fault := params.Find(block, name); fault != nil {
		return nil
	}
	if fault := params.Set(block, name, value); fault != nil {
		return &flow.Error{Param: name, Message: fault.Message, Hint: fault.Hint}
	}
	return nil
}

// blames reports whether err is a fault in the named parameter.
func blames(err error, param string) bool {
	fault, ok := errors.AsType[*flow.Error](err)
	return ok && fault.Param == param
}

// chosen is a delegate whose one port stands in for its owner's.
type chosen struct {
	delegate
	port *port.State[flow.Label]
	open bool
}

// private returns a copy that may be changed. Until a block is open, the
// copies on which the runtime tries changes share its delegate.
func (c chosen) private() chosen {
	if !c.open {
		c.delegate = instance.CopyNode(&flow.Node{Block: c.delegate}).Block.(delegate)
		c.port = port.Find[flow.Label](c.delegate)[0].State
	}
	return c
}

func (c *chosen) start(env *flow.Env) error {
	*c = c.private()
	err := c.Open(env)
	c.open = err == nil
	return err
}

func (c *chosen) stop() error {
	c.open = false
	return c.Close()
}

// flush calls a block's Flush, if it has one.
func flush(block flow.Worker, env *flow.Env) error {
	if flusher, ok := block.(interface{ Flush(*flow.Env) error }); ok {
		return flusher.Flush(env)
	}
	return nil
}

// lend makes a call with what the runtime has lent to the owner's port.
func (c *chosen) lend(owner port.Holder[flow.Label], env *flow.Env, call func(flow.Worker, *flow.Env) error) error {
	lent := port.Of(owner)
	*c.port = *lent
	err := call(c.delegate, env)
	*lent = *c.port
	return err
}
