package scheduler_test

import (
	"errors"
	"fmt"
	"sync"
	"testing"

	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/scheduler"
)

func branch(g *flow.Graph, name string) *flow.Graph {
	g.Add(name, script(1, 0, func(*scripted, *flow.Env) error { return nil }))
	g.Chain("in", name)
	return g
}

func startEndless(t *testing.T) (*flow.Graph, *scheduler.Running) {
	g := &flow.Graph{}
	g.Add("in", &counter{})
	r, err := scheduler.Start(t.Context(), branch(g, "out"), scheduler.Options{Device: "cpu"})
	must(t, err)
	t.Cleanup(func() { r.Stop(); <-r.Done() })
	return g, r
}

func TestNoCommitUndoesAnother(t *testing.T) {
	first, r := startEndless(t)
	mine, stale := r.Graph(), r.Graph()
	must(t, r.Commit(r.Graph())) // which changes nothing
	must(t, r.Commit(branch(mine, "a")))
	must(t, r.Commit(branch(mine, "b")))
	for _, err := range []error{r.Commit(branch(stale, "c")), r.Reload(stale), r.Commit(first)} {
		if !errors.Is(err, scheduler.ErrOutdated) {
			t.Errorf("an outdated graph gave %v", err)
		}
	}
	var editors sync.WaitGroup
	for i := range 6 {
		editors.Go(func() {
			err := scheduler.ErrOutdated
			for errors.Is(err, scheduler.ErrOutdated) {
				err = r.Commit(branch(r.Graph(), fmt.Sprint("branch", i)))
			}
			if err != nil {
				t.Error(err)
			}
		})
	}
	editors.Wait()
	if got := len(r.Graph().Edges); got != 3+6 {
		t.Errorf("%d branches stand", got)
	}
}

func TestEditsOfWhatIsNotThereAreRefused(t *testing.T) {
	_, r := startEndless(t)
	for want, edit := range map[string]func(*flow.Graph){
		`no block "otu" to remove`:  func(g *flow.Graph) { g.Remove("otu") },
		`no block "inn" to replace`: func(g *flow.Graph) { g.Replace("inn", &counter{}) },
		`no edge "out -> in"`:       func(g *flow.Graph) { g.Disconnect("out", "in") },
		`no edge "in -> out.b"`:     func(g *flow.Graph) { g.Disconnect("in", "out.b") },
	} {
		g := r.Graph()
		edit(g)
		wantError(t, r.Commit(g), want)
		wantError(t, scheduler.Check(g, scheduler.Options{}), want)
	}
}
