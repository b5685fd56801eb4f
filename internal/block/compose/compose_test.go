package compose

import (
	"fmt"
	"strings"
	"testing"

	"github.com/flowrun/flowrun/flow"
)

type box struct {
	In   flow.Input
	Tune flow.MessageIn
	Out  flow.Output
	fill func(*flow.Graph)
}

func (b *box) Compose(g *flow.Graph) error {
	b.fill(g)
	return nil
}

type kernel struct{}

func (*kernel) Formula() flow.Formula { return flow.Formula{} }

func around(inner flow.Block, tune string) func(*flow.Graph) {
	return func(g *flow.Graph) {
		g.Add("x", inner)
		g.Chain("in", "x", "out")
		g.Chain("tune", tune)
	}
}

func TestNestedCompositesFlatten(t *testing.T) {
	g := &flow.Graph{}
	g.Add("b", &box{fill: around(&box{fill: around(&kernel{}, "x.gain")}, "x.tune")}).Device = "gpu"
	g.Chain("a", "b", "c")
	g.Chain("m", "b.tune")
	flat, err := Flatten(g)
	if err != nil {
		t.Fatal(err)
	}
	if got := fmt.Sprintln(flat.Edges, len(flat.Nodes), flat.Nodes[0].Device, g.Nodes[0].Name); got != "[{a b/x/x} {b/x/x c} {m b/x/x.gain}] 1 gpu b\n" {
		t.Errorf("got %s", got)
	}
}

func TestFaults(t *testing.T) {
	endless := &box{}
	endless.fill = around(endless, "x.tune")
	for want, b := range map[string]*box{
		"nested past the limit": endless,
		"joined to nothing":     {fill: func(*flow.Graph) {}},
		"straight to an output": {fill: func(g *flow.Graph) { g.Chain("in", "out") }},
		"both a port and":       {fill: func(g *flow.Graph) { g.Add("in", &kernel{}) }},
		"panic":                 {},
		`no input "tuen"`:       {fill: around(&kernel{}, "x.gain")},
	} {
		g := &flow.Graph{}
		if g.Add("b", b); b != endless {
			g.Chain("a", "b.tuen")
		}
		if _, err := Flatten(g); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
