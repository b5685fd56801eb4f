package scheduler_test

import (
	"fmt"
	"io"
	"log/slog"
	"strings"
	"testing"

	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/flow/flowtest"
	"github.com/flowrun/flowrun/internal/testing/leaks"
	"github.com/flowrun/flowrun/kernel"
	"github.com/flowrun/flowrun/scheduler"
)

// The blocks here work on uint32, so that every device must agree exactly.

type (
	source = flowtest.Source[uint32]
	sink   = flowtest.Sink[uint32]
)

// stir has any shape. Each output depends on the oldest item of its window,
// the first new one and the last, on every input.
type stir struct {
	In      []flow.In[uint32]
	Out     flow.Out[uint32]
	Consume int `param:"consume,live" min:"1" default:"1"`
	Produce int `param:"produce,live" min:"1" default:"1"`
	History int `param:"history,live"`
	Pad     bool
	Cost    float64
}

func newStir(inputs, consume, produce, history int) *stir {
	return &stir{In: make([]flow.In[uint32], inputs), Consume: consume, Produce: produce, History: history}
}

func (b *stir) Setup(s *flow.Setup) error {
	s.Shape = flow.Shape{Consume: b.Consume, Produce: b.Produce, History: b.History, Pad: b.Pad, Cost: b.Cost}
	return nil
}

func (b *stir) Work(*flow.Env) error {
	out := b.Out.Items()
	clear(out)
	for i := range b.In {
		in := b.In[i].Items()
		for j := range out {
			w := in[j/b.Produce*b.Consume:]
			out[j] += uint32(2*i+1) * (w[0]*3 + w[b.History]*5 + w[b.History+b.Consume-1]*7 + uint32(j%b.Produce))
		}
	}
	return nil
}

// reference works on whole streams, by index.
func (b *stir) reference(in ...[]uint32) []uint32 {
	steps := len(in[0])
	for _, x := range in {
		if b.Pad {
			steps = min(steps, (len(x)+b.Consume-1)/b.Consume)
		} else {
			steps = min(steps, len(x)/b.Consume)
		}
	}
	out := make([]uint32, steps*b.Produce)
	for i, x := range in {
		at := func(n int) uint32 {
			if n < 0 || n >= len(x) {
				return 0
			}
			return x[n]
		}
		for j := range out {
			n := j / b.Produce * b.Consume
			out[j] += uint32(2*i+1) * (at(n-b.History)*3 + at(n)*5 + at(n+b.Consume-1)*7 + uint32(j%b.Produce))
		}
	}
	return out
}

func (b *stir) OnDevice() kernel.Stage {
	var sum string
	for i := range b.In {
		sum += fmt.Sprintf("+ %d * (FLOW_LOAD%s(n) * 3 + FLOW_LOAD%[2]s(n + h) * 5 + FLOW_LOAD%[2]s(n + h + c - 1) * 7 + (uint)(j %% p))",
			2*i+1, strings.TrimPrefix(fmt.Sprint(i), "0"))
	}
	return kernel.Kernel{
		Name:   "stir",
		Source: "kernel void stir(FLOW_PARAMS) { size_t j = get_global_id(0), n = j / p * c; FLOW_STORE(j, " + sum + "); }",
		Args:   kernel.Args{"c": uint32(b.Consume), "p": uint32(b.Produce), "h": uint32(b.History)},
	}
}

// affine is element-wise: y = a·x + b.
type affine struct {
	A uint32 `param:"a,live"`
	B uint32 `param:"b,live"`
}

func newAffine(a, b uint32) *flow.Stage[uint32, uint32] { return flow.Map(&affine{a, b}) }

func (f *affine) Setup(s *flow.Setup) error {
	s.Cost, s.Parallel = 0.1, f.A%4 == 3 // the others may be fused on the host
	return nil
}

func (f *affine) Process(dst, src []uint32) {
	for i, x := range src {
		dst[i] = f.A*x + f.B
	}
}

func (f *affine) Formula() flow.Formula {
	return flow.Formula{Code: "y = a * x + b;", Args: map[string]any{"a": f.A, "b": f.B}}
}

func affineOf(a, b uint32, in []uint32) []uint32 {
	out := make([]uint32, len(in))
	for i := range in {
		out[i] = a*in[i] + b
	}
	return out
}

// window is a gate: after a lead of zeros, it passes the items before Stop.
type window struct {
	In         flow.Input
	Out        flow.Output
	Lead, Stop int
	Cost       float64
}

func (b *window) Setup(s *flow.Setup) error {
	s.Gate, s.Lead, s.Cost = true, b.Lead, b.Cost
	return nil
}

func (b *window) Work(*flow.Env) error {
	if at := int(b.In.Index()); at+b.In.Len() >= b.Stop {
		b.In.Consume(b.Stop - at)
		return io.EOF
	}
	return nil
}

// hoard is Variable: it passes every item on, but only in lots of Lot, and
// the remainder when it is flushed.
type hoard struct {
	In  flow.In[uint32]
	Out flow.Out[uint32]
	Lot int
	due int // items of the current lot that are still to be passed on
}

func (b *hoard) Setup(s *flow.Setup) error {
	s.Variable = true
	return nil
}

func (b *hoard) Work(*flow.Env) error {
	if b.due == 0 {
		b.due = b.In.Len() / b.Lot * b.Lot
	}
	b.due -= b.pass(min(b.due, b.In.Len()))
	return nil
}

func (b *hoard) Flush(*flow.Env) error {
	b.pass(b.In.Len())
	return nil
}

func (b *hoard) pass(n int) int {
	n = copy(b.Out.Items(), b.In.Items()[:n])
	b.In.Consume(n)
	b.Out.Produce(n)
	return n
}

// counter is an endless source of 0, 1, 2…
type counter struct{ Out flow.Out[uint32] }

func (b *counter) Work(*flow.Env) error {
	for i := range b.Out.Items() {
		b.Out.Items()[i] = uint32(b.Out.Index()) + uint32(i)
	}
	return nil
}

// scripted is a one-to-one block, or a source or sink, that does as it is told.
type scripted struct {
	In   []flow.In[uint32]
	Out  []flow.Out[uint32]
	work func(b *scripted, env *flow.Env) error
}

func script(inputs, outputs int, work func(*scripted, *flow.Env) error) *scripted {
	return &scripted{make([]flow.In[uint32], inputs), make([]flow.Out[uint32], outputs), work}
}

func (b *scripted) Work(env *flow.Env) error { return b.work(b, env) }

func ramp(n int) []uint32 {
	items := make([]uint32, n)
	for i := range items {
		items[i] = uint32(i)
	}
	return items
}

// line returns a graph of blocks in a row, named a, b, c…
func line(blocks ...flow.Block) *flow.Graph {
	var g flow.Graph
	var names []string
	for i, b := range blocks {
		names = append(names, string(rune('a'+i)))
		g.Add(names[i], b)
	}
	g.Chain(names...)
	return &g
}

var quiet = slog.New(slog.DiscardHandler)

// everywhere runs a test on the host and on a device in both transfer modes,
// and checks that each leaves nothing behind.
func everywhere(t *testing.T, test func(t *testing.T, options scheduler.Options)) {
	t.Run("host", func(t *testing.T) {
		leaks.Check(t)
		test(t, scheduler.Options{Device: "cpu", Logger: quiet})
	})
	onDevice(t, test)
}

func onDevice(t *testing.T, test func(t *testing.T, options scheduler.Options)) {
	device := flowtest.Device(t)
	for _, mode := range []string{"staged", "mapped"} {
		t.Run(mode, func(t *testing.T) {
			leaks.Check(t)
			test(t, scheduler.Options{Device: device, Transfer: mode, Logger: quiet})
		})
	}
}

func run(t *testing.T, g *flow.Graph, options scheduler.Options) scheduler.Stats {
	t.Helper()
	stats, err := scheduler.Run(t.Context(), g, options)
	if err != nil {
		t.Fatal(err)
	}
	return stats
}

func same(t *testing.T, what string, got, want []uint32) {
	t.Helper()
	if err := flowtest.Compare(got, want, 0); err != nil {
		t.Errorf("%s: %v", what, err)
	}
}
