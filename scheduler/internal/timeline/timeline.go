package timeline

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"sync"
	"time"
)

// mostSpans make about as large a file as a browser opens.
const mostSpans = 2_000_000

// Writer writes one trace. Its methods may be called from any goroutine.
type Writer struct {
	origin time.Time
	limit  int

	mu     sync.Mutex
	out    *bufio.Writer // keeps the first error
	groups map[string]int
	tracks map[[2]string]int
	events int
	spans  int
}

// New begins a trace whose times count from origin.
func New(out io.Writer, origin time.Time) *Writer {
	w := &Writer{origin: origin, limit: mostSpans, out: bufio.NewWriterSize(out, 64<<10), groups: map[string]int{}, tracks: map[[2]string]int{}}
	fmt.Fprint(w.out, `{"displayTimeUnit":"ns","traceEvents":[`)
	return w
}

func quote(text string) []byte {
	quoted, _ := json.Marshal(text) // a string cannot fail
	return quoted
}

func (w *Writer) event(format string, args ...any) {
	if w.events++; w.events > 1 {
		_ = w.out.WriteByte(',') // Close reports it
	}
	fmt.Fprintf(w.out, "\n"+format, args...)
}

// Activity returns a function that adds spans with a name to a track in a
// group of tracks. The spans of a track must not overlap.
func (w *Writer) Activity(group, track, name string) func(began time.Time, took time.Duration) {
	w.mu.Lock()
	defer w.mu.Unlock()
	key := [2]string{group, track}
	if w.groups[group] == 0 {
		w.groups[group] = len(w.groups) + len(w.tracks) + 1 // a viewer takes equal numbers for one thread
		w.event(`{"ph":"M","name":"process_name","pid":%d,"args":{"name":%s}}`, w.groups[group], quote(group))
	}
	if w.tracks[key] == 0 {
		w.tracks[key] = len(w.groups) + len(w.tracks) + 1
		w.event(`{"ph":"M","name":"thread_name","pid":%d,"tid":%d,"args":{"name":%s}}`, w.groups[group], w.tracks[key], quote(track))
	}
	place := fmt.Sprintf(`"name":%s,"pid":%d,"tid":%d`, quote(name), w.groups[group], w.tracks[key])
	return func(began time.Time, took time.Duration) { w.span(place, max(0, began.Sub(w.origin)), took) }
}

func (w *Writer) span(place string, at, took time.Duration) {
	const us = time.Microsecond
	w.mu.Lock()
	defer w.mu.Unlock()
	switch {
	case w.spans < w.limit:
		w.event(`{"ph":"X",%s,"ts":%d.%03d,"dur":%d.%03d}`, place, at/us, at%us, took/us, took%us)
	case w.spans == w.limit:
		w.event(`{"ph":"i","s":"g","name":"the trace is full, and ends here","pid":1,"ts":%d}`, at/us)
	default:
		return
	}
	w.spans++
}

// Close ends the trace, and returns the first failure to write it.
func (w *Writer) Close() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.spans = w.limit + 1 // a kernel that was left running may yet end
	fmt.Fprint(w.out, "\n]}\n")
	return w.out.Flush()
}
