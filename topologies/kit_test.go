package topologies

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/internal/diag/faults"
)

type layer struct {
	File  flow.Path `param:"file"`
	Title string    `param:"title"`
}

// probe has a parameter of each kind.
type probe struct {
	In  flow.Input
	Out flow.Output

	Rate   float64              `param:"rate"`
	Count  uint64               `param:"count"`
	Gain   complex128           `param:"gain"`
	Taps   []float64            `param:"taps"`
	Text   string               `param:"text"`
	Path   flow.Path            `param:"path"`
	Paths  []flow.Path          `param:"paths"`
	Named  map[string]flow.Path `param:"named"`
	Layers []*layer             `param:"layers"`
	Args   map[string]float64   `param:"args"`
}

func (*probe) Work(*flow.Env) error { return nil }

type reader struct {
	Out  flow.Output
	Path flow.Path `param:"path,required"`
}

type doubler struct{ probe }

func (*doubler) Formula() flow.Formula { return flow.Formula{} }

func testRegistry() *flow.Registry {
	r := &flow.Registry{}
	r.Register("probe", "", func() flow.Block { return &probe{} })
	r.Register("reader", "", func() flow.Block { return &reader{} })
	r.Register("doubler", "", func() flow.Block { return &doubler{} })
	return r
}

// parse takes vars as name, value, name, value.
func parse(text string, vars ...string) (*flow.Graph, error) {
	options := Options{Registry: testRegistry(), Vars: map[string]string{}}
	for i := 0; i < len(vars); i += 2 {
		options.Vars[vars[i]] = vars[i+1]
	}
	return Parse("dir/t.yaml", []byte(text), options)
}

func mustParse(t *testing.T, text string, vars ...string) *flow.Graph {
	t.Helper()
	g, err := parse(text, vars...)
	if err != nil {
		t.Fatal(err)
	}
	return g
}

// inFolder makes a new working directory with files given as name, text, name, text.
func inFolder(t *testing.T, files ...string) {
	t.Helper()
	t.Chdir(t.TempDir())
	for i := 0; i < len(files); i += 2 {
		if err := errors.Join(os.MkdirAll(filepath.Dir(files[i]), 0o777), os.WriteFile(files[i], []byte(files[i+1]), 0o666)); err != nil {
			t.Fatal(err)
		}
	}
}

func edgesOf(g *flow.Graph) string {
	var edges []string
	for _, e := range g.Edges {
		edges = append(edges, fmt.Sprintf("%s>%s", e.From, e.To))
	}
	return strings.Join(edges, " ")
}

// wantFaults wants exactly these faults, in order, each with a remedy. Each is
// given as parts of its text, with … between them.
func wantFaults(t *testing.T, err error, want ...string) {
	t.Helper()
	got := faults.Split(err)
	if len(got) != len(want) {
		t.Fatalf("got %d faults, want %d:\n%.2000v", len(got), len(want), err)
	}
	for i, err := range got {
		if e, ok := errors.AsType[*flow.Error](err); !ok || e.Hint == "" {
			t.Errorf("no remedy: %v", err)
		}
		for part := range strings.SplitSeq(want[i], "…") {
			if !strings.Contains(err.Error(), part) {
				t.Errorf("%q is not in: %.2000v", part, err)
			}
		}
	}
}
