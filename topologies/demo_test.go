package topologies_test

import (
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/flowrun/flowrun/blocks"
	"github.com/flowrun/flowrun/flow/flowtest"
	"github.com/flowrun/flowrun/scheduler"
	"github.com/flowrun/flowrun/topologies"
)

func TestDemoFindsTheTonesThatItSends(t *testing.T) {
	for tone, row := range map[string]string{"": "100.0\t0.5", "-123.4k": "-123.4\t0.5"} {
		vars := map[string]string{"output": filepath.Join(t.TempDir(), "table.txt")}
		if tone != "" {
			vars["tone"] = tone
		}
		graph, err := topologies.Load("demo.yaml", topologies.Options{Registry: blocks.Registry(), Vars: vars})
		if err != nil {
			t.Fatal(err)
		}
		if _, err := scheduler.Run(t.Context(), graph, scheduler.Options{Device: flowtest.Device(t), Logger: slog.New(slog.DiscardHandler)}); err != nil {
			t.Fatal(err)
		}
		table, err := os.ReadFile(vars["output"])
		if want := "amplitude\n-250.0\t1.0\n" + row + "\n333.3\t0.2\n"; err != nil || !strings.HasSuffix(string(table), want) {
			t.Errorf("got %v and\n%swant it to end\n%s", err, table, want)
		}
	}
}
