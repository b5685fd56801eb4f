package livetest

import (
	"bytes"
	"io"
	"log/slog"
	"net"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/scheduler"
)

const patience = 60 * time.Second

// Run is a chain of blocks, of which the first is named in and the last out.
type Run struct {
	*scheduler.Running
	t testing.TB

	mu     sync.Mutex
	log    bytes.Buffer
	items  []byte
	labels []flow.Label
	stream flow.Stream
	open   chan struct{}
}

type logWriter struct{ *Run }

func (w logWriter) Write(p []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.log.Write(p)
}

type keeper struct {
	In  flow.Input
	run *Run
}

func (k *keeper) Setup(setup *flow.Setup) error {
	k.run.mu.Lock()
	defer k.run.mu.Unlock()
	k.run.stream = setup.In[0]
	return nil
}

func (k *keeper) Work(env *flow.Env) error {
	select {
	case <-k.run.open:
	case <-env.Context.Done():
	}
	k.run.mu.Lock()
	defer k.run.mu.Unlock()
	k.run.items, k.run.labels = append(k.run.items, k.In.Bytes()...), append(k.run.labels, k.In.Labels()...)
	return nil
}

// Try starts source into sink. A nil sink keeps what it is given, but takes
// nothing until Release.
func Try(t testing.TB, source, sink flow.Block, chunk int) (*Run, error) {
	r := &Run{t: t, open: make(chan struct{})}
	if sink == nil {
		sink = &keeper{run: r}
	}
	var g flow.Graph
	g.Add("in", source)
	g.Add("out", sink)
	g.Chain("in", "out")
	var err error
	log := slog.New(slog.NewTextHandler(logWriter{r}, nil))
	if r.Running, err = scheduler.Start(t.Context(), &g, scheduler.Options{Device: "cpu", Chunk: chunk, Logger: log}); err == nil {
		t.Cleanup(func() { <-r.Done() })
	}
	return r, err
}

// Held is Try for a run that must start.
func Held(t testing.TB, source, sink flow.Block, chunk int) *Run {
	t.Helper()
	r, err := Try(t, source, sink, chunk)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

// Start is Held, released at once.
func Start(t testing.TB, source, sink flow.Block) *Run {
	t.Helper()
	r := Held(t, source, sink, 0)
	r.Release()
	return r
}

// Release lets the items through.
func (r *Run) Release() { close(r.open) }

// Kept returns what has arrived so far, with only the labels that have these keys.
func (r *Run) Kept(keys ...string) ([]byte, []flow.Label) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.items, slices.DeleteFunc(slices.Clone(r.labels), func(l flow.Label) bool { return !slices.Contains(keys, l.Key) })
}

// Stream returns the stream as the keeper last saw it.
func (r *Run) Stream() flow.Stream {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.stream
}

// Log returns what has been logged.
func (r *Run) Log() string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.log.String()
}

// Counter returns one of a block's own counters.
func (r *Run) Counter(block, name string) uint64 { return r.Stats().Blocks[block].Counters[name] }

// Until waits for a condition.
func (r *Run) Until(what string, done func() bool) {
	r.t.Helper()
	for start := time.Now(); !done(); time.Sleep(time.Millisecond) {
		if time.Since(start) > patience {
			r.Stop()
			r.t.Fatalf("%s did not happen; the run gave %v and logged:\n%s", what, r.Wait(), r.Log())
		}
	}
}

// Await waits until n bytes have arrived.
func (r *Run) Await(n int) {
	r.t.Helper()
	r.Until("the arrival of the items", func() bool { items, _ := r.Kept(); return len(items) >= n })
}

// Finish waits for the run to end well.
func (r *Run) Finish() {
	r.t.Helper()
	r.Until("the end of the run", func() bool {
		select {
		case <-r.Done():
			return true
		default:
			return false
		}
	})
	if err := r.Wait(); err != nil {
		r.t.Fatal(err)
	}
}

// Ramp returns n 32-bit items, each of which holds its own index.
func Ramp(n int) []uint32 {
	items := make([]uint32, n)
	for i := range items {
		items[i] = uint32(i)
	}
	return items
}

// CheckGaps checks what has arrived of a ramp of n items: a gap label stands
// at every jump and nowhere else, and labels and counters give what is missing.
// It returns the number of jumps.
func (r *Run) CheckGaps(n int) int {
	r.t.Helper()
	kept, labels := r.Kept(flow.LabelGap)
	var want []flow.Label
	next := uint32(0)
	for i, item := range flow.Cast[uint32](kept) {
		if item != next {
			want = append(want, flow.Label{Index: uint64(i), Key: flow.LabelGap, Value: uint64(item - next)})
		}
		next = item + 1
	}
	if !slices.Equal(labels, want) {
		r.t.Errorf("gap labels are %v, want %v", labels, want)
	}
	gaps := len(want)
	if int(next) < n {
		gaps++
	}
	if lost, counted := r.Counter("in", "items_lost"), r.Counter("in", "gaps"); int(lost) != n-len(kept)/4 || int(counted) != gaps {
		r.t.Errorf("counted %d items in %d gaps, want %d in %d", lost, counted, n-len(kept)/4, gaps)
	}
	return len(want)
}

// FreeAddress returns a loopback address on which nothing listens.
func FreeAddress(t testing.TB, network string) string {
	t.Helper()
	var socket io.Closer
	var address net.Addr
	if network == "udp" {
		conn, err := net.ListenPacket(network, "127.0.0.1:0")
		if err != nil {
			t.Fatal(err)
		}
		socket, address = conn, conn.LocalAddr()
	} else {
		listener := Listen(t)
		socket, address = listener, listener.Addr()
	}
	socket.Close()
	return address.String()
}

// Listen returns a TCP listener on a free loopback port.
func Listen(t testing.TB) net.Listener {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { listener.Close() })
	return listener
}
