package flow

// Composite is a block that is made of others. Like any block it has ports and
// parameters as fields, and can be registered. It is flattened before planning,
// with its blocks named "outer/inner", so items stay on a device across its ports.
type Composite interface {
	// Compose adds fresh blocks to an empty graph and joins them. In
	// [Graph.Chain], the name of one of the composite's own ports stands for
	// what is outside: g.Chain("in", "filter", "out").
	Compose(g *Graph) error
}
