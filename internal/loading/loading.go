package loading

import "github.com/flowrun/flowrun/flow"

// Hooks are the hidden part of topologies.Options.
type Hooks struct {
	// OnNode, if set, is told of each block that names a node, with its
	// parameters as they were written, so that it can be made there. Its type
	// may then be one that the registry lacks, and its Block only a placeholder.
	OnNode func(block string, values map[string]any)
	// OnUnknown, if set, is told of each other block whose type the registry
	// lacks, with its parameters as they were written. That is then no fault,
	// and the graph is not for running.
	OnUnknown func(block *flow.Node, values map[string]any)
	// Read, if set, stands in for the disk, as an editor's unsaved texts do.
	Read func(path string) ([]byte, error)
}
