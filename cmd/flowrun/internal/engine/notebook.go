package engine

import (
	"context"
	"crypto/rand"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/flowrun/flowrun/cmd/flowrun/internal/progress"
	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/web"
)

// layout places a request's blocks as the page would, with those inside its topology files.
func (e *engine) layout(q *request) (any, error) {
	if err := q.enter(); err != nil {
		return nil, err
	}
	g, files := &flow.Graph{}, map[string][]port{}
	var err error
	for _, spec := range q.Graph.Blocks {
		if spec.File == nil {
			g.Nodes = append(g.Nodes, &flow.Node{Name: spec.Name, Type: spec.Type})
		} else if files[spec.Name], err = e.addFile(g, spec.File, q.Folder); err != nil {
			return nil, err
		}
	}
	for _, input := range q.Inputs {
		g.Nodes = append(g.Nodes, &flow.Node{Name: input.Name})
	}
	for _, output := range q.Graph.Outputs {
		g.Nodes = append(g.Nodes, &flow.Node{Name: output.Name})
	}
	g.Edges = slices.Concat(g.Edges, q.Graph.edges(files))
	return web.Layout(g)
}

// watchers is what shows a run while it lasts.
type watchers struct {
	sync.Mutex
	meter *progress.Meter
	link  string
}

// progress gives the command's line of progress, and the fraction that is done, or 0 if that is not known.
func (r *run) progress() frame {
	w, stats := &r.watchers, r.running.Stats()
	w.Lock()
	defer w.Unlock()
	if w.meter == nil {
		w.meter = progress.New(r.running.Plan(), 0)
	}
	elapsed := time.Duration(stats.Seconds * float64(time.Second))
	return frame{"line": w.meter.Line(stats, elapsed), "fraction": w.meter.Fraction(stats)}
}

// page serves the run's page to this machine until the run ends, and returns its link.
func (r *run) page() (string, error) {
	w := &r.watchers
	w.Lock()
	defer w.Unlock()
	if w.link != "" {
		return w.link, nil
	}
	token := rand.Text()
	handler, err := web.NewHandler(r.running, web.Options{Token: token})
	if err != nil {
		return "", err
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	server := &http.Server{
		Handler: handler, ReadHeaderTimeout: 10 * time.Second, IdleTimeout: time.Minute,
		ErrorLog: slog.NewLogLogger(r.log.Handler(), slog.LevelWarn),
	}
	go server.Serve(listener) //nolint:errcheck // it ends with the run
	context.AfterFunc(r.ctx, func() { server.Close() })
	w.link = fmt.Sprintf("http://%s/?token=%s", listener.Addr(), token)
	return w.link, nil
}
