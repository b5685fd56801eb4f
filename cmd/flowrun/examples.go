package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/flowrun/flowrun/cmd/flowrun/internal/examples"
	"github.com/flowrun/flowrun/flow"
)

func (a *app) examplesCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "examples [NAME [DIR]]",
		Short: "List the examples, or write one out with the files that it needs",
		Long: "With a NAME, the example is written to the folder DIR, which is NAME unless given.\n" +
			"No file is ever replaced.",
		Args: cobra.MaximumNArgs(2),
		RunE: func(_ *cobra.Command, args []string) error {
			if len(args) == 0 {
				return a.listExamples()
			}
			e, err := examples.Find(args[0])
			if err != nil {
				return err
			}
			if len(args) == 1 {
				return a.writeExample(e, e.Name)
			}
			return a.writeExample(e, args[1])
		},
	}
}

func (a *app) listExamples() error {
	list, err := examples.List()
	if err != nil {
		return failure{err}
	}
	var text strings.Builder
	for _, e := range list {
		fmt.Fprintf(&text, "%-10s %s\n", e.Name, e.Summary)
	}
	if err := output(text.String()); err != nil {
		return err
	}
	a.console.Print(`"flowrun examples NAME" writes one out; demo needs no input`)
	return nil
}

func (a *app) writeExample(e examples.Example, dir string) error {
	paths, err := e.Write(dir)
	if errors.As(err, new(*flow.Error)) {
		return err
	} else if err != nil {
		return failure{err}
	}
	for _, path := range paths {
		a.console.Print("wrote " + path)
	}
	if len(paths) == 0 {
		a.console.Print(e.Name + " is there already")
	}
	a.console.Print(fmt.Sprintf("in the folder %q, try:\n  %s", dir, strings.Join(e.Commands, "\n  ")))
	return nil
}
