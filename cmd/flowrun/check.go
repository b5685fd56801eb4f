package main

import (
	"github.com/spf13/cobra"

	"github.com/flowrun/flowrun/internal/faults"
	"github.com/flowrun/flowrun/scheduler"
)

func (a *app) checkCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "check FILE",
		Short: "Report every fault in a topology and its kernels, touching no output",
	}
	t := a.topologyFlags(cmd)
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		graph, err := t.load(args[0])
		if err != nil {
			return err
		}
		if err := scheduler.Check(graph, t.options); err != nil {
			return faults.Join(err)
		}
		a.console.Print(args[0] + ": ok")
		return nil
	}
	return cmd
}
