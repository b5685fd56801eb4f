package document

import (
	"regexp"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"github.com/flowrun/flowrun/internal/diag/faults"
	"github.com/flowrun/flowrun/internal/syntax/plaintext"
)

// Entry is a key of a mapping with its value, aliases followed.
type Entry struct {
	Name       string
	Key, Value *yaml.Node
}

// Follow returns the node that an alias stands for, and any other itself.
func Follow(n *yaml.Node) *yaml.Node {
	if n.Kind == yaml.AliasNode {
		return n.Alias
	}
	return n
}

// IsNull reports whether n is absent, or written as nothing, ~ or null.
func IsNull(n *yaml.Node) bool { return n == nil || n.Kind == yaml.ScalarNode && n.Tag == "!!null" }

// Entries returns a mapping's own entries and then those that "<<" merges in.
// Keys that identify maps to the same string are one key.
func (d *Document) Entries(mapping *yaml.Node, identify func(string) string, report *faults.List) []Entry {
	var entries []Entry
	taken := map[string]bool{}
	var visit func(m *yaml.Node)
	visit = func(m *yaml.Node) {
		own := map[string]*yaml.Node{}
		var merged []*yaml.Node
		for i := 0; i+1 < len(m.Content); i += 2 {
			key, value := Follow(m.Content[i]), Follow(m.Content[i+1])
			id := identify(key.Value)
			switch {
			case key.Tag == "!!merge" && value.Kind == yaml.SequenceNode:
				merged = append(merged, value.Content...)
			case key.Tag == "!!merge":
				merged = append(merged, value)
			case !d.soundKey(m, key, value, report):
			case own[id] != nil:
				report.Addf(d.Pos(key), "remove or rename one of them", "%q is given twice, first on line %d", key.Value, own[id].Line)
			default:
				own[id] = key
				if !taken[id] {
					taken[id] = true
					entries = append(entries, Entry{key.Value, key, value})
				}
			}
		}
		for _, source := range merged {
			if Follow(source).Kind == yaml.MappingNode {
				visit(Follow(source))
			} else {
				report.Addf(d.Pos(source), "write <<: *name, where &name marks a mapping", "only a mapping can be merged")
			}
		}
	}
	visit(mapping)
	return entries
}

// Exact is the identify function of mappings whose keys keep their letter case.
func Exact(key string) string { return key }

var afterComma = regexp.MustCompile(`^\d`)

// soundKey catches the slips that YAML reads as a key with no value.
func (d *Document) soundKey(mapping, key, value *yaml.Node, report *faults.List) bool {
	bare := mapping.Style&yaml.FlowStyle != 0 && key.Style == 0 && IsNull(value) && value.Value == ""
	unseen := strings.IndexFunc(key.Value, plaintext.IsUnseen)
	switch {
	case key.Kind != yaml.ScalarNode:
		report.Addf(d.Pos(key), `write name: value, and a variable as "${name}"`, "a key must be a name")
	case key.Style == 0 && unseen >= 0:
		r, _ := utf8.DecodeRuneInString(key.Value[unseen:])
		report.Add(lookalikeFault(d.Pos(key), r))
	case bare && afterComma.MatchString(key.Value):
		report.Addf(d.Pos(key), "write a point for decimals, _ between thousands, and [ ] around a list", "the comma before %q ends the value", key.Value)
	case bare && strings.ContainsAny(key.Value, ":="):
		report.Addf(d.Pos(key), "write name: value, with a space after the colon", "%q has no value", key.Value)
	default:
		return true
	}
	return false
}
