package topologies

import (
	"errors"
	"testing"

	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/internal/diag/faults"
)

func FuzzParse(f *testing.F) {
	f.Add(plain, "[1, 2]")
	f.Add(withParams(`taps: "${[rate * 2, len(list), word ? 1 : 2]}", paths: [a, "${rate}"]`), "2k")
	for _, c := range faultCases {
		f.Add(c.text, "")
	}
	f.Fuzz(func(t *testing.T, text, rate string) {
		var set []string
		if rate != "" {
			set = []string{"rate", rate}
		}
		g, err := parse(text, set...)
		for _, fault := range faults.Split(err) {
			if _, ok := errors.AsType[*flow.Error](fault); !ok {
				t.Errorf("not a *flow.Error: %v", fault)
			}
		}
		if g == nil {
			if err == nil {
				t.Fatal("neither a graph nor an error")
			}
			return
		}
		names := map[string]bool{}
		for _, n := range g.Nodes {
			if n.Block == nil || names[n.Name] || n.Pos.Line == 0 {
				t.Errorf("bad node %+v", n)
			}
			names[n.Name] = true
		}
		for _, e := range g.Edges {
			if !names[e.From.Block] || !names[e.To.Block] || e.From.Pos.Line == 0 || e.To.Pos.Line == 0 {
				t.Errorf("bad edge %+v", e)
			}
		}
	})
}
