package main

import (
	"io/fs"
	"os"
	"slices"
	"time"

	"golang.org/x/term"

	"github.com/flowrun/flowrun/cmd/flowrun/internal/console"
	"github.com/flowrun/flowrun/cmd/flowrun/internal/progress"
	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/scheduler"
)

const (
	redrawEvery = 250 * time.Millisecond
	printEvery  = 10 * time.Second
)

// display shows a run's progress on a terminal, and its summary anywhere.
type display struct {
	console *console.Console
	meter   *progress.Meter
	start   time.Time
	ticks   <-chan time.Time // nil where there is no terminal
	redraw  bool
}

func (r *runner) newDisplay(plan *scheduler.Plan, sharedScreen bool) *display {
	d := &display{console: r.console, meter: progress.New(plan, r.duration), start: time.Now()}
	switch {
	case !term.IsTerminal(int(os.Stderr.Fd())):
	case os.Getenv("TERM") == "dumb" || sharedScreen:
		d.ticks = time.Tick(printEvery)
	default:
		d.ticks, d.redraw = time.Tick(redrawEvery), true
	}
	return d
}

// sharesScreen reports whether a sink's lines may reach the terminal, directly
// or through a pipe. They would run into a line that is being redrawn.
func sharesScreen(graph *flow.Graph) bool {
	info, err := os.Stdout.Stat()
	if err != nil || info.Mode()&fs.ModeNamedPipe == 0 && !term.IsTerminal(int(os.Stdout.Fd())) {
		return false
	}
	return slices.ContainsFunc(graph.Nodes, func(n *flow.Node) bool {
		hasInput := slices.ContainsFunc(flow.Ports(n.Block), func(p flow.Port) bool { return !p.Output })
		return hasInput && slices.ContainsFunc(pathsOf(n.Block), func(path string) bool { return path == "-" || path == "/dev/stdout" })
	})
}

func (d *display) update(stats scheduler.Stats) {
	line := d.meter.Line(stats, time.Since(d.start))
	if !d.redraw {
		d.console.Print(line)
		return
	}
	// A line that wraps could not be erased.
	if width, _, err := term.GetSize(int(os.Stderr.Fd())); err == nil && width > 0 && len(line) >= width {
		line = line[:width-1]
	}
	d.console.Status(line)
}

func (d *display) finish(stats scheduler.Stats, err error) {
	d.console.Status("")
	if err == nil {
		d.console.Print("done: " + d.meter.Summary(stats))
	}
}
