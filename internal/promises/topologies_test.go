package promises

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io/fs"
	"log/slog"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/flowrun/flowrun/blocks"
	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/internal/block/params"
	"github.com/flowrun/flowrun/scheduler"
	"github.com/flowrun/flowrun/topologies"
)

const fixtures = "testdata/v1"

func TestPromisedFixtures(t *testing.T) {
	var lines []string
	must(t, fs.WalkDir(os.DirFS("."), fixtures, func(path string, d fs.DirEntry, err error) error {
		if err != nil || d.IsDir() {
			return err
		}
		text, err := os.ReadFile(path)
		lines = append(lines, fmt.Sprintf("%s %x", path, sha256.Sum256(text)))
		return err
	}))
	Hold(t, "fixtures.txt", lines)
}

// fixture is a topology, and the lines of its .want file.
type fixture struct {
	path    string
	vars    map[string]string // --set VAR=VALUE
	params  map[string]string // BLOCK.KEY = VALUE, once it is loaded
	outputs map[string]string // FILE: NUMBERS, in the folder ${out} once it has run
}

func readFixture(t *testing.T, wants string) fixture {
	f := fixture{strings.TrimSuffix(wants, "want") + "yaml", map[string]string{}, map[string]string{}, map[string]string{}}
	if _, err := os.Stat(f.path); err != nil {
		f.path = strings.TrimSuffix(wants, "want") + "json"
	}
	text, err := os.ReadFile(wants)
	must(t, err)
	for line := range strings.Lines(string(text)) {
		into, between := f.outputs, ": "
		if rest, ok := strings.CutPrefix(line, "--set "); ok {
			into, between, line = f.vars, "=", rest
		} else if strings.Contains(line, " = ") {
			into, between = f.params, " = "
		}
		if name, value, _ := strings.Cut(strings.TrimSpace(line), between); line[0] != '#' {
			into[name] = value
		}
	}
	return f
}

func (f fixture) load(t *testing.T) *flow.Graph {
	g, err := topologies.Load(f.path, topologies.Options{Registry: blocks.Registry(), Vars: f.vars})
	must(t, err)
	return g
}

func TestVersion1Topologies(t *testing.T) {
	wants, err := filepath.Glob(fixtures + "/*.want")
	must(t, err)
	used := map[string]bool{}
	for _, path := range wants {
		f := readFixture(t, path)
		if len(f.outputs) > 0 {
			f.vars["out"] = t.TempDir()
		}
		g := f.load(t)
		for _, node := range g.Nodes {
			used[strings.ToLower(node.Type)] = true
		}
		t.Run(filepath.Base(f.path), func(t *testing.T) { f.check(t, g) })
	}
	for _, kind := range blocks.Registry().Types() {
		if !used[kind.Name] {
			t.Errorf("no topology in %s uses %s: add a new one", fixtures, kind.Name)
		}
	}
}

func (f fixture) check(t *testing.T, g *flow.Graph) {
	home, err := os.UserHomeDir()
	must(t, err)
	for path, want := range f.params {
		name, key, _ := strings.Cut(path, ".")
		i := slices.IndexFunc(g.Nodes, func(n *flow.Node) bool { return n.Name == name })
		if i < 0 {
			t.Fatalf("there is no block %s", name)
		}
		if got := loaded(t, g.Nodes[i], key); got != strings.Replace(want, "HOME", home, 1) {
			t.Errorf("%s is %s, want %s", path, got, want)
		}
	}
	for _, node := range g.Nodes {
		node.Node = "" // as --local does
	}
	options := scheduler.Options{Device: "cpu", Logger: slog.New(slog.DiscardHandler)}
	if _, err := scheduler.Explain(g, options); err != nil || len(f.outputs) == 0 {
		must(t, err)
		return
	}
	_, err = scheduler.Run(t.Context(), f.load(t), options)
	must(t, err)
	for file, want := range f.outputs {
		got, err := os.ReadFile(filepath.Join(f.vars["out"], file))
		must(t, err)
		if !slices.EqualFunc(strings.Fields(string(got)), strings.Fields(want), near) {
			t.Errorf("%s has %s, want %s", file, strings.Fields(string(got)), want)
		}
	}
}

func loaded(t *testing.T, node *flow.Node, key string) string {
	switch key {
	case "device":
		return node.Device
	case "node":
		return node.Node
	}
	value := reflect.Indirect(reflect.ValueOf(params.Get(node.Block, key))).Interface()
	if taps, ok := value.(json.Marshaler); ok {
		text, err := taps.MarshalJSON()
		must(t, err)
		return string(text)
	}
	return fmt.Sprint(value)
}

// near holds integers to every digit, and other numbers to a float's rounding.
func near(got, want string) bool {
	a, errA := strconv.ParseFloat(got, 64)
	b, errB := strconv.ParseFloat(want, 64)
	return got == want || errA == nil && errB == nil && math.Abs(a-b) < 1e-5
}
