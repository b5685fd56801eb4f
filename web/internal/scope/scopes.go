package scope

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/internal/suggest"
	"github.com/flowrun/flowrun/scheduler"
)

const (
	framesPerSecond = 30
	mostLabels      = 64 // in a frame
	// patience ends a probe that gets nothing, as when its block has been replaced.
	patience = 2 * time.Second
)

// Scopes are the probers of one run.
type Scopes struct {
	running Run
	mu      sync.Mutex // guards the probers' watchers and labels too
	probers map[string]*prober
}

type prober struct {
	*Scopes
	output   string
	stop     context.CancelFunc
	watchers map[chan []byte]View
	labels   []flow.Label // that no frame has had yet
}

// New returns scopes that cost nothing until one is watched.
func New(running Run) *Scopes {
	return &Scopes{running: running, probers: map[string]*prober{}}
}

// Find gives the full name and the stream of "block.port", or of "block" if it has one output.
func Find(plan *scheduler.Plan, output string) (string, flow.Stream, error) {
	var names []string
	found := map[string]scheduler.EdgePlan{}
	for _, e := range plan.Edges {
		if names = append(names, e.From); e.From == output || strings.HasPrefix(e.From, output+".") {
			found[e.From] = e
		}
	}
	for name, e := range found {
		if len(found) == 1 {
			stream := flow.Stream{Rate: e.Rate, Frequency: e.Frequency}
			err := stream.Type.UnmarshalText([]byte(e.Type))
			return name, stream, err
		}
	}
	return "", flow.Stream{}, &flow.Error{Message: fmt.Sprintf("%q is not the start of one edge", output), Hint: suggest.Name(output, "outputs", slices.Compact(names))}
}

// Watch gives an output's frames as lines of JSON until leave is called. The
// channel is closed when the output or the run has ended.
func (s *Scopes) Watch(output string, view View) (frames <-chan []byte, leave func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	p := s.probers[output]
	if p == nil {
		ctx, stop := context.WithCancel(context.Background())
		p = &prober{Scopes: s, output: output, stop: stop, watchers: map[chan []byte]View{}}
		s.probers[output] = p
		go p.run(ctx)
	}
	queue := make(chan []byte, 2)
	p.watchers[queue] = view
	return queue, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		if delete(p.watchers, queue); len(p.watchers) == 0 {
			p.close()
		}
	}
}

// close needs the lock.
func (p *prober) close() {
	if p.stop(); p.probers[p.output] == p {
		delete(p.probers, p.output)
	}
	for queue := range p.watchers {
		close(queue)
	}
	clear(p.watchers)
}

func (p *prober) run(ctx context.Context) {
	defer func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.close()
	}()
	_, stream, err := Find(p.running.Plan(), p.output)
	tick := time.NewTicker(time.Second / framesPerSecond)
	defer tick.Stop()
	var reducer reducer
	for first, wait := true, patience; err == nil; {
		items := 1
		for _, view := range p.views() {
			items = max(items, view.items(stream))
		}
		limited, cancel := context.WithTimeout(ctx, wait)
		taken, fault := p.running.Probe(limited, p.output, items)
		cancel()
		switch {
		case errors.Is(fault, context.DeadlineExceeded):
			wait *= 2 // the stream may only be slow
			continue
		case fault != nil:
			return
		case first:
			go p.tapLabels(ctx)
		}
		first, stream = false, taken.Stream
		p.publish(&reducer, taken)
		select {
		case <-tick.C:
		case <-ctx.Done():
			return
		}
	}
}

// tapLabels gathers the labels, most of which fall between two probes.
func (p *prober) tapLabels(ctx context.Context) {
	_ = p.running.Tap(ctx, p.output, 0, func(taken scheduler.Snapshot) error {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.labels = append(p.labels, taken.Labels[:min(len(taken.Labels), mostLabels-len(p.labels))]...)
		return nil
	})
	p.stop() // the block has gone, and watchers come back for the one in its place
}

func (p *prober) views() []View {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Collect(maps.Values(p.watchers))
}

func (p *prober) publish(r *reducer, taken scheduler.Snapshot) {
	p.mu.Lock()
	var passed []flow.Label
	passed, p.labels = p.labels, nil
	p.mu.Unlock()
	lines := map[View][]byte{}
	for _, view := range p.views() {
		if lines[view] == nil {
			line, _ := json.Marshal(r.frame(view, taken, passed)) // a frame holds only text and finite numbers
			lines[view] = append(line, '\n')
		}
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	for queue, view := range p.watchers {
		if line := lines[view]; line != nil && len(queue) < cap(queue) {
			queue <- line
		}
	}
}

// Run is what scopes need of a [scheduler.Running].
type Run interface {
	Plan() *scheduler.Plan
	Probe(ctx context.Context, output string, items int) (scheduler.Snapshot, error)
	Tap(ctx context.Context, output string, backlog int, each func(scheduler.Snapshot) error) error
}
