package scheduler_test

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"os"
	"strings"
	"testing"

	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/internal/testing/leaks"
	"github.com/flowrun/flowrun/scheduler"
)

func TestMain(m *testing.M) {
	if os.Getenv("POCL_DEVICES") == "" {
		_ = os.Setenv("POCL_DEVICES", "pthread pthread")
	}
	os.Exit(m.Run())
}

func textLogger(w io.Writer) *slog.Logger { return slog.New(slog.NewTextHandler(w, nil)) }

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("the error is %v, want one with %q", err, part)
		}
	}
}

// watched is a sink that says when it has a number of items.
type watched struct {
	sink
	enough  int
	reached chan struct{}
}

func watch(items int) *watched { return &watched{enough: items, reached: make(chan struct{})} }

func (s *watched) Work(env *flow.Env) error {
	if len(s.Items) < s.enough && len(s.Items)+s.In.Len() >= s.enough {
		close(s.reached)
	}
	return s.sink.Work(env)
}

func start(t *testing.T, g *flow.Graph, options scheduler.Options) *scheduler.Running {
	t.Helper()
	r, err := scheduler.Start(t.Context(), g, options)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func TestStopDeliversWhatTheSourceGave(t *testing.T) {
	everywhere(t, func(t *testing.T, options scheduler.Options) {
		out := watch(50_000)
		options.Chunk = 1000
		r := start(t, line(&counter{}, newAffine(3, 1), out), options)
		<-out.reached
		r.Stop()
		if err := r.Wait(); err != nil {
			t.Fatal(err)
		}
		same(t, "output", out.Items, affineOf(3, 1, ramp(int(r.Stats().Blocks["a"].ItemsOut))))
	})
}

func stalling() flow.Block {
	return script(0, 1, func(b *scripted, env *flow.Env) error {
		if b.Out[0].Index() == 0 {
			b.Out[0].Produce(copy(b.Out[0].Items(), ramp(100)))
			return nil
		}
		<-env.Context.Done()
		return env.Context.Err()
	})
}

func TestAStalledSourceEnds(t *testing.T) {
	everywhere(t, func(t *testing.T, options scheduler.Options) {
		out := watch(100)
		r := start(t, line(stalling(), newAffine(1, 0), out), options)
		<-out.reached
		r.Stop()
		if err := r.Wait(); err != nil {
			t.Fatal(err)
		}
		same(t, "when stopped", out.Items, ramp(100))

		head := &sink{}
		run(t, line(stalling(), newAffine(1, 0), &window{Stop: 100}, head), options)
		same(t, "when nobody reads", head.Items, ramp(100))
	})
}

func TestCancel(t *testing.T) {
	everywhere(t, func(t *testing.T, options scheduler.Options) {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		out := watch(50_000)
		options.Chunk = 1000
		r, err := scheduler.Start(ctx, line(&counter{}, newStir(1, 1, 1, 10), out), options)
		if err != nil {
			t.Fatal(err)
		}
		<-out.reached
		cancel()
		if err := r.Wait(); !errors.Is(err, context.Canceled) {
			t.Errorf("the error is %v", err)
		}
	})
}

func TestAFaultyBlockIsNamed(t *testing.T) {
	faults := map[string]func(*scripted) error{
		"no such luck":                 func(*scripted) error { return errors.New("no such luck") },
		"index out of range":           func(b *scripted) error { b.Out[0].Items()[1<<30] = 0; return nil },
		"consumed 1001 items on \"in0": func(b *scripted) error { b.In[0].Consume(1001); return nil },
		"produced 1001 items on \"out": func(b *scripted) error { b.Out[0].Produce(1001); return nil },
		"sets Variable":                func(b *scripted) error { b.Out[0].Produce(1); return nil },
	}
	everywhere(t, func(t *testing.T, options scheduler.Options) {
		options.Chunk = 1000
		for message, fault := range faults {
			out := &sink{}
			faulty := script(1, 1, func(b *scripted, _ *flow.Env) error {
				if b.In[0].Index() == 5000 {
					return fault(b)
				}
				copy(b.Out[0].Items(), b.In[0].Items())
				return nil
			})
			_, err := scheduler.Run(t.Context(), line(&counter{}, newAffine(1, 0), faulty, newAffine(1, 0), out), options)
			wantError(t, err, `block "c"`, message)
			same(t, "what came before "+message, out.Items, ramp(5000))
		}
	})
}

type panicky struct{ affine }

func (*panicky) Setup(s *flow.Setup) error {
	s.Cost, s.Parallel = 100, true
	return nil
}

func (p *panicky) Process(_, src []uint32) {
	if src[len(src)-1] > 500_000 {
		panic("in a thread")
	}
}

func TestAPanicInALaneIsNamed(t *testing.T) {
	leaks.Check(t)
	_, err := scheduler.Run(t.Context(), line(&counter{}, flow.Map(&panicky{}), &sink{}), scheduler.Options{Device: "cpu", Logger: quiet})
	wantError(t, err, `block "b"`, "panic: in a thread", "ending_test.go")
}

type swallow struct{ hoard }

func (*swallow) Work(*flow.Env) error { return nil }

func TestAStallIsReportedWithItsEdges(t *testing.T) {
	leaks.Check(t)
	g := line(script(0, 1, func(*scripted, *flow.Env) error { return nil }), &swallow{})
	g.Add("join", newStir(2, 1, 1, 0))
	g.Add("out", &sink{})
	g.Chain("b", "join.in0", "out")
	g.Chain("a", "join.in1")
	_, err := scheduler.Run(t.Context(), g, scheduler.Options{Device: "cpu", Logger: quiet})
	wantError(t, err, "stalled", "a.out0 -> join.in1")
}
