package engine

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/internal/block/params"
	"github.com/flowrun/flowrun/scheduler"
	"github.com/flowrun/flowrun/values"
)

// answer serves a request that is no part of a run's own connection. The answer
// travels as JSON, and the payload as a Value.
func (e *engine) answer(c *connection, q *request) (answer, payload any, err error) {
	switch {
	case q.err != nil:
		return nil, nil, q.err
	case q.Op == "reach":
		return c.reach(q), nil, nil
	case q.Op == "ports":
		answer, err = e.ports(q)
		return answer, nil, err
	case q.Op == "layout":
		answer, err = e.layout(q)
		return answer, nil, err
	}
	r, ok := e.runs.Load(q.Run)
	if !ok {
		return nil, nil, scheduler.ErrEnded
	}
	return r.(*run).answer(q)
}

func (r *run) answer(q *request) (answer, payload any, err error) {
	switch q.Op {
	case "set":
		return nil, nil, r.set(q.Block, q.Param, q.value, q.Folder)
	case "get":
		value, err := r.running.Get(q.Block, q.Param)
		return nil, plain(value), err
	case "stats":
		return r.running.Stats(), nil, nil
	case "progress":
		return r.progress(), nil, nil
	case "page":
		link, err := r.page()
		return link, nil, err
	}
	return nil, nil, fmt.Errorf("the engine has no request %q", q.Op)
}

func (r *run) set(block, param string, value any, folder string) error {
	at, timed := value.(flow.At)
	if timed {
		value = at.Value
	}
	for _, p := range r.params(block) {
		if !strings.EqualFold(p.Name, param) {
			continue
		}
		var err error
		if path, ok := value.(string); ok && p.Type == "path" {
			value, err = absolute(folder, p.Name, path)
		} else {
			value, err = fromArrays(p, value)
		}
		if err != nil {
			return (&flow.Node{Name: block}).Blame(err)
		}
	}
	if timed {
		value = flow.At{Index: at.Index, Value: value}
	}
	return r.running.Set(block, param, value)
}

// params describes a block of a registered type, and is empty for any other.
func (r *run) params(block string) []flow.Param {
	i := slices.IndexFunc(r.blocks, func(spec blockSpec) bool { return spec.Name == block && spec.Python == nil })
	if i < 0 {
		return nil
	}
	blockType, err := r.engine.Registry.Lookup(r.blocks[i].Type)
	if err != nil {
		return nil
	}
	return flow.Params(blockType.New())
}

// plain returns a parameter's value in a form that can leave the process.
func plain(value any) any {
	if _, err := values.Encode(value); err == nil {
		return value
	}
	if own, ok := value.(json.Marshaler); ok { // such as a filter's taps
		var written any
		if text, err := own.MarshalJSON(); err == nil && json.Unmarshal(text, &written) == nil {
			return written
		}
	}
	return params.Plain(value)
}
