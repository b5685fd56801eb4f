package main

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/flowrun/flowrun/plugins"
)

const pluginDirFlag = "plugin-dir"

// pluginFlag has plugins loaded before cmd runs.
func pluginFlag(cmd *cobra.Command) {
	cmd.Flags().StringArray(pluginDirFlag, nil, "load the plugins in `DIR`, then those in FLOWRUN_PLUGIN_PATH; may be repeated")
}

func (a *app) loadPlugins(cmd *cobra.Command, _ []string) error {
	if cmd.Flags().Lookup(pluginDirFlag) == nil {
		return nil
	}
	dirs, err := cmd.Flags().GetStringArray(pluginDirFlag)
	if err != nil {
		return err
	}
	// Unlike in PATH, an empty entry does not name the working directory.
	dirs = slices.DeleteFunc(append(dirs, filepath.SplitList(os.Getenv("FLOWRUN_PLUGIN_PATH"))...), func(dir string) bool { return dir == "" })
	a.plugins, err = plugins.Load(a.registry, plugins.Options{Dirs: dirs, Logger: a.console.Logger()})
	return err
}

func (a *app) closePlugins() {
	if a.plugins != nil {
		a.plugins.Close()
	}
}
