package main

import (
	"github.com/spf13/cobra"

	"github.com/flowrun/flowrun/internal/diag/faults"
)

func (a *app) checkCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "check FILE",
		Short: "Report every fault in a topology and its kernels, touching no output",
	}
	t := a.topologyFlags(cmd)
	t.placementFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		graph, err := t.load(args[0])
		if err != nil {
			return err
		}
		if err := t.checkGraph(cmd.Context(), graph); err != nil {
			return faults.Join(err)
		}
		a.console.Print(args[0] + ": ok")
		return nil
	}
	return cmd
}
