package main

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/internal/diag/suggest"
)

// positive is a flag whose number or duration is spelt as in a topology.
type positive[T int | time.Duration] struct {
	value *T
	name  string // of the value, in the help
}

func (p positive[T]) Set(text string) error {
	if err := flow.DecodeParam(p.value, text); err != nil {
		return err
	}
	if *p.value <= 0 {
		return errors.New("it must be above zero")
	}
	return nil
}

func (p positive[T]) Type() string { return p.name }

func (p positive[T]) String() string {
	if *p.value == 0 {
		return ""
	}
	return fmt.Sprint(*p.value)
}

// assignments is the --set flag. Unlike pflag's own maps, it leaves commas
// and quotes in a value alone.
type assignments map[string]string

func (a assignments) Set(text string) error {
	name, value, ok := strings.Cut(text, "=")
	if name = strings.TrimSpace(name); !ok || name == "" {
		return errors.New("write it as --set VAR=VALUE")
	}
	a[name] = value
	return nil
}

func (assignments) Type() string   { return "VAR=VALUE" }
func (assignments) String() string { return "" }

// flagFault adds the remedy to an error in the flags.
func flagFault(cmd *cobra.Command, err error) error {
	hint := fmt.Sprintf("see %s --help", cmd.CommandPath())
	if unknown, ok := errors.AsType[*pflag.NotExistError](err); ok && unknown.GetSpecifiedShortnames() == "" {
		var names []string
		cmd.Flags().VisitAll(func(f *pflag.Flag) { names = append(names, "--"+f.Name) })
		hint = suggest.Name("--"+unknown.GetSpecifiedName(), "flags", names)
	}
	return &flow.Error{Err: err, Hint: hint}
}

// oneFile checks the arguments of a subcommand that takes a topology.
func oneFile(cmd *cobra.Command, args []string) error {
	if len(args) == 1 {
		return nil
	}
	hint := "usage: " + cmd.UseLine()
	if len(args) > 1 && strings.Contains(args[1], "=") {
		hint = "a variable is given as --set " + args[1]
	}
	return &flow.Error{Message: fmt.Sprintf("expected one topology file, not %d arguments", len(args)), Hint: hint}
}
