package web

import (
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/flowrun/flowrun/blocks/opencl"
	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/internal/params"
)

// This file decides which live parameters need Options.AllowEdit. A risk is the
// end of a sentence that begins with the parameter's name, or "" for plain data.

// risk is that of a parameter, whatever its value.
func (s *server) risk(node *flow.Node, p flow.Param) string {
	switch {
	case isData(p):
		return ""
	case p.Type == flow.Path("").ParamType():
		return "names a file"
	case !s.isBuiltIn(node):
		if p.Type == "list" || p.Type == "mapping" {
			return "" // see riskOf
		}
		return unknownText
	case slices.Contains([]string{"code", "kernel", "then", "defines", "options", "expr", "when"}, p.Name):
		return "decides what code runs"
	}
	return ""
}

const unknownText = "takes text, which a block that is not built in could run or take as a file's name"

// riskOf is that of one value.
func (s *server) riskOf(node *flow.Node, p flow.Param, value any) string {
	if why := s.risk(node, p); why != "" || isData(p) {
		return why
	}
	if !s.isBuiltIn(node) && (hasText(value) || hasPath(reflect.TypeOf(params.Get(node.Block, p.Name)), 0)) {
		return unknownText
	}
	if slot := s.riskySlot(); slot != "" && hasText(value) {
		return "could send this text on to " + slot + ", which is code or a file's name"
	}
	return ""
}

// tapsType is numbers or a design, and never a file.
const tapsType = "list or design"

// isData reports whether the type alone shows that a parameter is a setting.
func isData(p flow.Param) bool {
	return slices.Contains([]string{"number", "integer", "complex", "boolean", "duration", tapsType}, p.Type) ||
		len(p.Choices) > 0 || p.Unit != "" && p.Type != flow.Path("").ParamType()
}

// hasText reports whether a value has more than numbers and booleans.
func hasText(value any) bool {
	switch v := value.(type) {
	case []any:
		return slices.ContainsFunc(v, hasText)
	case map[string]any:
		return slices.ContainsFunc(slices.Collect(maps.Values(v)), hasText)
	}
	_, err := params.Float(value)
	return err != nil && value != "true" && value != "false"
}

// hasPath looks inside a type, where even a number could name a file.
func hasPath(t reflect.Type, depth int) bool {
	const deepest = 8 // ends a type that holds itself
	if t == nil || depth > deepest {
		return false
	}
	switch t.Kind() {
	case reflect.Pointer, reflect.Slice, reflect.Array, reflect.Map:
		return hasPath(t.Elem(), depth+1)
	case reflect.Struct:
		return slices.ContainsFunc(reflect.VisibleFields(t), func(f reflect.StructField) bool { return hasPath(f.Type, depth+1) })
	}
	return t == reflect.TypeFor[flow.Path]()
}

// isBuiltIn goes by the registry where it can, since a block on another machine is only described here.
func (s *server) isBuiltIn(node *flow.Node) bool {
	block := node.Block
	if _, described := block.(params.Dynamic); described && s.Topology.Registry != nil {
		if t, err := s.Topology.Registry.Lookup(node.Type); err == nil {
			block = t.New()
		}
	}
	t := reflect.TypeOf(params.Unwrap(block))
	family := strings.TrimSuffix(reflect.TypeFor[opencl.Kernel]().PkgPath(), "opencl")
	return t.Kind() == reflect.Pointer && strings.HasPrefix(t.Elem().PkgPath(), family)
}

// riskySlot returns a parameter with a risk that messages set, or "".
func (s *server) riskySlot() string {
	nodes := s.running.Graph().Nodes
	for _, link := range s.running.Plan().Links {
		block, name, _ := strings.Cut(link.To, ".")
		if i := slices.IndexFunc(nodes, func(n *flow.Node) bool { return n.Name == block }); i >= 0 {
			if p, found := described(nodes[i], name); found && !isData(p) && (s.risk(nodes[i], p) != "" || !s.isBuiltIn(nodes[i])) {
				return link.To
			}
		}
	}
	return ""
}

// described finds a parameter, or the one that has an entry such as args.gain.
func described(node *flow.Node, name string) (flow.Param, bool) {
	base, _, _ := strings.Cut(name, ".")
	for _, p := range flow.Params(node.Block) {
		if strings.EqualFold(p.Name, base) {
			return p, true
		}
	}
	return flow.Param{}, false
}
