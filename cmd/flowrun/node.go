package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/flowrun/flowrun/blocks"
	"github.com/flowrun/flowrun/cmd/flowrun/internal/batch"
	"github.com/flowrun/flowrun/internal/cluster"
	"github.com/flowrun/flowrun/internal/cluster/bus"
	"github.com/flowrun/flowrun/internal/cluster/confine"
)

// nodeServices are what a node does, side by side.
func nodeServices() []cluster.Service {
	return []cluster.Service{
		batch.Serve,
		cluster.Serve,
	}
}

// nodeFlags is the node subcommand's flags.
type nodeFlags struct {
	*app
	nats              *natsFlags
	name, root, store string
	embed             bool
}

func (a *app) nodeCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "node",
		Short: "Offer this machine's devices, radios and plugins to a cluster",
		Args:  cobra.NoArgs,
	}
	n, flags := &nodeFlags{app: a}, cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&n.name, "name", "", "the `NAME` by which topologies place blocks here (default: the host's)")
	flags.StringVar(&n.root, "root", ".", "read and write files only under `DIR`")
	flags.BoolVar(&n.embed, "embed", false, "also run the NATS server, at the address in --nats")
	flags.StringVar(&n.store, "store", "", "keep the embedded server's files in `DIR` (default: a temporary folder)")
	n.nats = a.newNATSFlags(cmd)
	pinnedPluginFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error { return n.serve(cmd.Context()) }
	return cmd
}

func (n *nodeFlags) serve(ctx context.Context) (err error) {
	interrupted := n.watchSignals(endingNode)
	node := &cluster.Node{Name: n.name, Registry: n.registry, Logger: n.console.Logger()}
	if node.Name == "" {
		if node.Name, err = os.Hostname(); err != nil {
			return err
		}
	}
	if node.Root, err = confine.New(n.root); err != nil {
		return fmt.Errorf("--root: %w", err)
	}
	builtIn := blocks.Registry()
	for _, t := range n.registry.Types() {
		if _, err := builtIn.Lookup(t.Name); err != nil {
			node.Plugins = append(node.Plugins, t.Name)
		}
	}
	switch {
	case n.embed:
		node.Bus, err = bus.Embed(n.nats.config(), n.store)
	case n.store != "":
		err = errors.New("--store goes with --embed")
	default:
		node.Bus, err = n.nats.connect()
	}
	if err != nil {
		return err
	}
	if !node.Bus.AuthRequired() && n.nats.given.Cert == "" {
		node.Logger.Warn("the server demands no credentials, so every user of this machine can run code as you")
	}
	for {
		gone, err := runServices(ctx, node, interrupted)
		if !gone {
			return err
		}
		if n.embed {
			return failure{errors.New("the node has lost its own server")}
		}
		node.Bus = n.rejoin(interrupted)
		if node.Bus == nil {
			return nil
		}
	}
}

// runServices serves until a signal comes, a service fails or the connection is gone. It closes the connection.
func runServices(ctx context.Context, node *cluster.Node, interrupted <-chan struct{}) (gone bool, err error) {
	defer node.Bus.Close()
	ctx, cancel := context.WithCancel(ctx)
	services, ctx := errgroup.WithContext(ctx)
	for _, service := range nodeServices() {
		services.Go(func() error { return service(ctx, node) })
	}
	select {
	case <-interrupted:
	case <-ctx.Done():
	case <-node.Bus.Gone():
		gone = true
	}
	cancel()
	return gone, services.Wait()
}

// rejoin returns a new connection, or nil if a signal comes first.
func (n *nodeFlags) rejoin(interrupted <-chan struct{}) *bus.Bus {
	for {
		select {
		case <-interrupted:
			return nil
		case <-time.After(time.Second):
		}
		if b, err := n.nats.connect(); err == nil {
			return b
		}
	}
}
