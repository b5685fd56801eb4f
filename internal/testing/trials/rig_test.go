//go:build linux

package trials

import (
	"log/slog"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/flowrun/flowrun/blocks"
	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/flow/flowtest"
	"github.com/flowrun/flowrun/internal/testing/leaks"
	"github.com/flowrun/flowrun/plugins"
	"github.com/flowrun/flowrun/scheduler"
)

// The test binary is also the plugin.
func TestMain(m *testing.M) {
	if os.Getenv("FLOWRUN_PLUGIN") != "" {
		plugins.Serve(func(r *flow.Registry) { register(r, inPlugin) })
	}
	m.Run()
}

// inPlugin begins the name of each type that the plugin serves.
const inPlugin = "plugin_"

// patience only ends a hang.
const patience = 3 * time.Minute

type values = map[string]any

// rig has every block type, and a device that stays open from run to run.
type rig struct {
	registry *flow.Registry
	device   string
	options  scheduler.Options
}

func newRig(t *testing.T) *rig {
	r := &rig{registry: blocks.Registry(), device: flowtest.Device(t)}
	leaks.Check(t)
	r.options = scheduler.Options{Devices: &scheduler.Devices{}, Logger: slog.New(slog.DiscardHandler)}
	register(r.registry, "")
	self, err := os.Executable()
	must(t, err)
	dir := t.TempDir()
	must(t, os.Symlink(self, filepath.Join(dir, "trials")))
	host, err := plugins.Load(r.registry, plugins.Options{Dirs: []string{dir}})
	must(t, err)
	t.Cleanup(func() {
		must(t, host.Close())
		must(t, r.options.Devices.Close())
	})
	return r
}

// add puts a block in g as a topology file would.
func (r *rig) add(t testing.TB, g *flow.Graph, name, kind, device string, params values) {
	t.Helper()
	block, err := r.registry.New(kind, params)
	must(t, err)
	node := g.Add(name, block)
	node.Type, node.Device = kind, device
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
