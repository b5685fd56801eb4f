package main

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/flowrun/flowrun/cmd/flowrun/internal/describe"
	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/internal/diag/faults"
	"github.com/flowrun/flowrun/internal/diag/suggest"
	"github.com/flowrun/flowrun/scheduler"
)

var planFormats = map[string]func(*scheduler.Plan) error{
	"text": func(p *scheduler.Plan) error { return output(describe.Plan(p)) },
	"json": func(p *scheduler.Plan) error { return outputJSON(p) },
	"dot":  func(p *scheduler.Plan) error { return output(describe.Dot(p)) },
}

func (a *app) planCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "plan FILE",
		Short: "Show each block's device and each edge's memory and transfers, with the reason",
	}
	t := a.topologyFlags(cmd)
	t.placementFlags(cmd)
	format := cmd.Flags().String("format", "text", "write it as `FORMAT`: text, json or dot")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		write, ok := planFormats[strings.ToLower(*format)]
		if !ok {
			return &flow.Error{
				Message: fmt.Sprintf("unknown format %q", *format),
				Hint:    suggest.Name(*format, "formats", slices.Sorted(maps.Keys(planFormats))),
			}
		}
		graph, err := t.load(args[0])
		if err != nil {
			return err
		}
		plan, err := t.explainGraph(cmd.Context(), graph)
		if err != nil {
			return faults.Join(err)
		}
		return write(plan)
	}
	return cmd
}
