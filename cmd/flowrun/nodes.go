package main

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/flowrun/flowrun/internal/cluster"
)

func (a *app) nodesCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "nodes",
		Short: "List the nodes of a cluster, and what each offers",
		Args:  cobra.NoArgs,
	}
	asJSON := cmd.Flags().Bool("json", false, "write them as JSON")
	server := a.newNATSFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		b, err := server.connect()
		if err != nil {
			return err
		}
		defer b.Close()
		nodes, err := cluster.Discover(cmd.Context(), b, time.Second)
		switch {
		case err != nil:
			return failure{err}
		case *asJSON:
			return outputJSON(nodes)
		case len(nodes) == 0:
			a.console.Print("there is no node at " + b.URL() + "; flowrun node starts one")
		}
		var text strings.Builder
		list := func(items []string) string { return cmp.Or(strings.Join(items, ", "), "none") }
		for _, n := range nodes {
			fmt.Fprintf(&text, "%s\n  host     %s, %d cores\n  root     %s\n  devices  %s\n  radios   %s\n  plugins  %s\n  runs     %d\n",
				n.Name, n.Host, n.Cores, n.Root, list(n.Devices), list(n.Radios), list(n.Plugins), n.Runs)
		}
		return output(text.String())
	}
	return cmd
}
