package app_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"reflect"
	"slices"
	"sync"
	"testing"
	"testing/iotest"
	"time"

	"github.com/flowrun/flowrun/blocks"
	"github.com/flowrun/flowrun/blocks/app"
	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/flow/flowtest"
	"github.com/flowrun/flowrun/internal/testing/leaks"
	"github.com/flowrun/flowrun/scheduler"
	"github.com/flowrun/flowrun/topologies"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// patient is a context that only ends a hang.
func patient(t *testing.T) context.Context {
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	t.Cleanup(cancel)
	return ctx
}

func load(t *testing.T, text string) *flow.Graph {
	t.Helper()
	g, err := topologies.Parse("t.yaml", []byte(text), topologies.Options{Registry: blocks.Registry()})
	must(t, err)
	return g
}

func start(ctx context.Context, t *testing.T, g *flow.Graph, o scheduler.Options) *scheduler.Running {
	t.Helper()
	o.Logger = slog.New(slog.DiscardHandler)
	r, err := scheduler.Start(ctx, g, o)
	must(t, err)
	return r
}

func counting(n int) []uint32 {
	items := make([]uint32, n)
	for i := range items {
		items[i] = uint32(i)
	}
	return items
}

// pipe is a running source, middle and sink.
type pipe struct {
	*scheduler.Running
	in  *app.Source[uint32]
	out *app.Sink[uint32]
}

func newPipe(ctx context.Context, t *testing.T, middle func(uint32) uint32) pipe {
	p, g := pipe{in: app.NewSource[uint32](0), out: app.NewSink[uint32]()}, &flow.Graph{}
	g.Add("in", p.in)
	g.Add("middle", flow.Func(middle))
	g.Add("out", p.out)
	g.Chain("in", "middle", "out")
	p.Running = start(ctx, t, g, scheduler.Options{Chunk: 100})
	return p
}

func same(x uint32) uint32 { return x }

func (p pipe) rest(ctx context.Context) (items []uint32) {
	for c := range p.out.All(ctx) {
		items = append(items, c.Items...)
	}
	return items
}

// flood pushes more than the graph holds, and gives the count taken and the error.
func (p pipe) flood(ctx context.Context) func() (int, error) {
	result := sync.OnceValues(func() (int, error) { return p.in.Push(ctx, counting(1<<20)) })
	go result() //nolint:errcheck // the caller gets it
	return result
}

func TestSeveralLoadedTopologiesAtOnce(t *testing.T) {
	device := flowtest.Device(t)
	leaks.Check(t)
	ctx := patient(t)
	var all sync.WaitGroup
	for i, o := range []scheduler.Options{{Device: "cpu"}, {Device: "cpu", Chunk: 7}, {Device: device, Transfer: "mapped"}, {Device: device, Transfer: "staged"}} {
		g := load(t, fmt.Sprintf(`
blocks:
  in: {type: file_source, path: absent.f32}
  gain: {type: multiply_const, value: %d}
  out: {type: null_sink}
connect: in -> gain -> out`, i+2))
		in, out := app.NewSource[float32](48e3), app.NewSink[float32]()
		g.Replace("in", in)
		g.Replace("out", out)
		x := flowtest.Noise[float32](10_007, uint64(i+1))
		all.Go(func() { // before the run has started
			defer in.Close()
			for part := range slices.Chunk(x, 1000) {
				if _, err := in.Push(ctx, part, flow.Label{Index: 6, Key: "mark"}); err != nil {
					t.Error(err)
				}
			}
		})
		r := start(ctx, t, g, o)
		all.Go(func() {
			n, marks := 0, []uint64{}
			for c := range out.All(ctx) {
				for j, y := range c.Items {
					if y != x[n+j]*float32(i+2) || c.Index != uint64(n) || c.Stream.Rate != 48e3 {
						t.Errorf("run %d: item %d is %v in a chunk at %d of %v", i, n+j, y, c.Index, c.Stream)
						return
					}
				}
				for _, l := range c.Labels {
					marks = append(marks, l.Index)
				}
				n += len(c.Items)
			}
			want := []uint64{6, 1006, 2006, 3006, 4006, 5006, 6006, 7006, 8006, 9006, 10006}
			if err := r.Wait(); err != nil || n != len(x) || !slices.Equal(marks, want) {
				t.Errorf("run %d: %d items, labels at %v, %v", i, n, marks, err)
			}
		})
	}
	all.Wait()
}

func TestBytesMayBeCutAnywhere(t *testing.T) {
	leaks.Check(t)
	ctx := patient(t)
	p, want := newPipe(ctx, t, same), flow.Cast[byte](counting(1001))
	closed := make(chan error)
	go func() {
		w := p.in.Writer(ctx)
		for size, rest := 1, append(slices.Clone(want), 9); len(rest) > 0; size = size%13 + 1 {
			n, _ := w.Write(rest[:min(size, len(rest))])
			rest = rest[n:]
		}
		closed <- w.Close()
	}()
	must(t, iotest.TestReader(p.out.Reader(ctx), bytes.Clone(want)))
	if err := <-closed; !errors.Is(err, io.ErrUnexpectedEOF) {
		t.Errorf("a last, partial item gave %v", err)
	}
	must(t, p.Wait())
}

func TestAnEarlyEndHangsNobody(t *testing.T) {
	for name, c := range map[string]struct {
		end      func(p pipe, cancel func())
		lossless bool
		want     error
	}{
		"stop":         {end: func(p pipe, _ func()) { p.Stop() }, lossless: true},
		"source close": {end: func(p pipe, _ func()) { _ = p.in.Close(); p.Stop() }, lossless: true},
		"sink close":   {end: func(p pipe, _ func()) { _ = p.out.Close() }},
		"cancel":       {end: func(_ pipe, cancel func()) { cancel() }, want: context.Canceled},
	} {
		t.Run(name, func(t *testing.T) {
			leaks.Check(t)
			ctx := patient(t)
			run, cancel := context.WithCancel(ctx)
			defer cancel()
			p := newPipe(run, t, same)
			pushed := p.flood(ctx)
			first, err := p.out.Next(ctx)
			must(t, err)
			got := slices.Clone(first.Items)
			c.end(p, cancel)
			if err := p.Wait(); !errors.Is(err, c.want) { // with nobody reading
				t.Errorf("the run gave %v", err)
			}
			n, err := pushed()
			if got = append(got, p.rest(ctx)...); !errors.Is(err, app.ErrClosed) || n > 10_000 {
				t.Errorf("Push took %d items and gave %v", n, err)
			}
			if !slices.Equal(got, counting(len(got))) || c.lossless && len(got) != n {
				t.Errorf("read %d items of the %d taken, or the wrong ones", len(got), n)
			}
		})
	}
}

func TestAFailureOrABreakEndsBothSides(t *testing.T) {
	leaks.Check(t)
	ctx := patient(t)
	p := newPipe(ctx, t, func(x uint32) uint32 { return counting(500)[x] })
	pushed := p.flood(ctx)
	got := p.rest(ctx)
	if _, err := pushed(); !errors.Is(err, app.ErrClosed) || p.Wait() == nil || !slices.Equal(got, counting(500)) {
		t.Errorf("Push gave %v, the run %v, and %d items came", err, p.Wait(), len(got))
	}

	p = newPipe(ctx, t, same)
	pushed = p.flood(ctx)
	for range p.out.All(ctx) {
		break
	}
	if _, err := pushed(); !errors.Is(err, app.ErrClosed) || p.Wait() != nil {
		t.Errorf("Push gave %v and the run %v", err, p.Wait())
	}

	brief, cancel := context.WithTimeout(ctx, time.Millisecond)
	defer cancel()
	if _, err := app.NewSource[uint32](0).Push(brief, counting(1)); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("a push with no run gave %v", err)
	}
}

func TestOneGoroutinePushesCommitsAndReads(t *testing.T) {
	leaks.Check(t)
	ctx := patient(t)
	p := newPipe(ctx, t, same)
	var got, want []uint32
	for round := range uint32(50) {
		for range 3 { // the second commit waits for items that only this goroutine reads
			g := p.Graph()
			g.Replace("middle", flow.Func(func(x uint32) uint32 { return x + round }))
			must(t, p.Commit(g))
			_, err := p.in.Push(ctx, counting(30))
			must(t, err)
			for i := range uint32(30) {
				want = append(want, i+round)
			}
		}
		for p.in.Flush(); len(got) < len(want); {
			c, err := p.out.Next(ctx)
			must(t, err)
			got = append(got, c.Items...)
		}
	}
	must(t, errors.Join(p.in.Close(), p.Wait()))
	if !slices.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}

func TestMessagesThroughCommitsByTheirReader(t *testing.T) {
	leaks.Check(t)
	ctx := patient(t)
	const count = 30_000
	in, out := app.NewMessageSource(), app.NewMessageSink()
	g := load(t, `{blocks: {in: {type: message_strobe}, twice: {type: message_map, expr: 2*x}, out: {type: message_print}}, connect: in -> twice -> out}`)
	g.Replace("in", in)
	g.Replace("out", out)
	r := start(ctx, t, g, scheduler.Options{})
	go func() {
		defer in.Close()
		for i := range count {
			if err := in.Send(ctx, i); err != nil {
				t.Error(err)
			}
		}
	}()
	n := 0
	for m := range out.All(ctx) {
		if !reflect.DeepEqual(m, float64(2*n)) {
			t.Fatalf("message %d is %v", n, m)
		}
		if n++; n%1000 < 3 && n < count/3 {
			if err := r.Reload(r.Graph()); !errors.Is(err, scheduler.ErrEnded) {
				must(t, err)
			}
		}
	}
	if err := r.Wait(); err != nil || n != count || !errors.Is(in.Send(ctx, 0), app.ErrClosed) {
		t.Errorf("%d messages, %v", n, err)
	}
}
