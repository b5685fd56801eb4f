package document

import "strings"

// Names is a table of things that a user named. A name is found as written
// or, where only one fits, in another letter case. The zero Names is empty.
type Names[T any] struct {
	// List has the names in the order in which they were added.
	List   []string
	exact  map[string]T
	folded map[string][]string
}

// Add records a name that is not yet in the table.
func (n *Names[T]) Add(name string, value T) {
	if n.exact == nil {
		n.exact, n.folded = map[string]T{}, map[string][]string{}
	}
	n.List = append(n.List, name)
	n.exact[name] = value
	n.folded[strings.ToLower(name)] = append(n.folded[strings.ToLower(name)], name)
}

// Find returns the thing with this name.
func (n *Names[T]) Find(name string) (T, bool) {
	if fits := n.folded[strings.ToLower(name)]; len(fits) == 1 {
		name = fits[0]
	}
	value, ok := n.exact[name]
	return value, ok
}
