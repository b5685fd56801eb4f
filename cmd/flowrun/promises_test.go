package main

import (
	"fmt"
	"regexp"
	"slices"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/flowrun/flowrun/internal/cluster"
	"github.com/flowrun/flowrun/internal/promises"
	"github.com/flowrun/flowrun/scheduler"
)

func TestPromisedCommands(t *testing.T) {
	root := new(app).rootCommand()
	root.InitDefaultVersionFlag()
	root.InitDefaultCompletionCmd()
	promises.Hold(t, "command.txt", commandLines(root))
}

func commandLines(cmd *cobra.Command) []string {
	lines := []string{cmd.CommandPath() + cmd.Use[len(cmd.Name()):]}
	cmd.LocalFlags().VisitAll(func(f *pflag.Flag) {
		name := cmd.CommandPath() + " --" + f.Name
		line := name
		if value, _ := pflag.UnquoteUsage(f); value != "" {
			line += " " + value
		}
		if kind := f.Value.Type(); slices.Contains([]string{"int", "float64", "duration", "stringArray"}, kind) {
			line += " (" + kind + ")"
		}
		if !slices.Contains([]string{"", "false", "[]"}, f.DefValue) {
			line += ", default " + f.DefValue
		} else if stated := statedDefault.FindStringSubmatch(f.Usage); stated != nil {
			line += ", default " + stated[1]
		}
		if lines = append(lines, line); f.Shorthand != "" {
			lines = append(lines, fmt.Sprintf("%s is also -%s", name, f.Shorthand))
		}
	})
	for _, sub := range cmd.Commands() {
		if !sub.Hidden {
			lines = append(lines, commandLines(sub)...)
		}
	}
	return lines
}

// statedDefault finds the default of a flag that leaves it to the library.
var statedDefault = regexp.MustCompile(`\(default:? (.*)\)`)

func TestPromisedJSON(t *testing.T) {
	promises.Hold(t, "json.txt", slices.Concat(
		promises.Keys[scheduler.Stats]("--stats"),
		promises.Keys[scheduler.Plan]("plan"),
		promises.Keys[[]deviceJSON]("devices"),
		promises.Keys[recordingInfo]("info"),
		promises.Keys[[]cluster.Info]("nodes"),
	))
}
