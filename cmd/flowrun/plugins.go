package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/internal/hidden"
	"github.com/flowrun/flowrun/plugins"
	"github.com/flowrun/flowrun/topologies"
)

const pluginDirFlag = "plugin-dir"

// pluginFlag has plugins loaded before cmd runs.
func pluginFlag(cmd *cobra.Command) {
	cmd.Flags().StringArray(pluginDirFlag, nil, "load the plugins in `DIR`, then those in FLOWRUN_PLUGIN_PATH; may be repeated")
}

func (a *app) loadPlugins(cmd *cobra.Command, args []string) error {
	if cmd.Flags().Lookup(pluginDirFlag) == nil {
		return nil
	}
	dirs, err := cmd.Flags().GetStringArray(pluginDirFlag)
	if err != nil {
		return err
	}
	// Unlike in PATH, an empty entry does not name the working directory.
	dirs = slices.DeleteFunc(append(dirs, filepath.SplitList(os.Getenv("FLOWRUN_PLUGIN_PATH"))...), func(dir string) bool { return dir == "" })
	options, pinned := plugins.Options{Dirs: dirs, Logger: a.console.Logger()}, map[string]*flow.Node{}
	if set := cmd.Flags().Lookup("set"); set != nil && len(dirs) > 0 && len(args) == 1 { // it loads a topology
		vars, _ := set.Value.(assignments)
		options.Pins, pinned = a.pinsIn(args[0], vars)
	}
	a.plugins, err = plugins.Load(a.registry, options)
	if fault, ok := errors.AsType[*flow.Error](err); ok && pinned[fault.Block] != nil {
		return pinned[fault.Block].Blame(fault)
	}
	return err
}

// pinsIn reads a topology before there are any plugins, for its pins and their
// blocks, by name. Its faults are left for the real load.
func (a *app) pinsIn(path string, vars assignments) (pins map[string]string, blocks map[string]*flow.Node) {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() { // a pipe can be read only once
		return nil, nil
	}
	pins, blocks = map[string]string{}, map[string]*flow.Node{}
	options := topologies.Options{Registry: a.registry, Vars: vars}
	hidden.Of(&options).OnUnknown = func(block *flow.Node, values map[string]any) {
		for key, value := range values {
			if strings.EqualFold(key, "sha256") && block.Node == "" && value != nil {
				pins[block.Name], blocks[block.Name] = fmt.Sprint(value), block
			}
		}
	}
	_, _ = topologies.Load(path, options)
	return pins, blocks
}

func (a *app) closePlugins() {
	if a.plugins != nil {
		a.plugins.Close()
	}
}
