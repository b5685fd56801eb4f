package cluster

import (
	"context"
	"log/slog"

	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/internal/cluster/bus"
	"github.com/flowrun/flowrun/internal/cluster/confine"
)

// Node is what a machine offers.
type Node struct {
	Name     string
	Bus      *bus.Bus
	Registry *flow.Registry
	Plugins  []string // the types in Registry that plugins gave
	Root     confine.Root
	Logger   *slog.Logger
}

// Service serves one kind of request until ctx ends, clears up and returns
// nil. An error ends the node.
type Service func(ctx context.Context, node *Node) error
