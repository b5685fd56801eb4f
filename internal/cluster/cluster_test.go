package cluster_test

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/internal/traces"
	"github.com/flowrun/flowrun/scheduler"
)

func TestItemsLabelsAndRatesCrossNodes(t *testing.T) {
	r := newRig(t)
	for _, r.options.Chunk = range []int{0, 7} {
		stats := r.run(`blocks:
  in:   {type: ramp, items: 100001, node: a}
  half: {type: keep_one_in_n, n: 2, node: b}
  also: {type: null_sink, node: b}
  out:  {type: keep}
connect: [in -> half -> out, in -> also]`)
		r.wantItems(50_001, func(i int) float32 { return float32(2 * i) })
		out := block[keep](r, "out")
		if out.stream.Rate != 500e3 || out.stream.Frequency != 433e6 || len(out.labels) != 101 {
			t.Fatalf("the stream is %+v, with %d labels", out.stream, len(out.labels))
		}
		for i, label := range out.labels {
			if want := (flow.Label{Index: uint64(500 * i), Key: "mark", Value: uint64(1000 * i)}); label != want {
				t.Fatalf("got %v, want %v", label, want)
			}
		}
		if stats.Blocks["also"].ItemsIn != 100_001 || len(stats.Blocks) != 4 || len(stats.Edges) != 3 {
			t.Errorf("stats: %+v", stats)
		}
	}
}

func TestWhatIsLargerThanAPayloadCrosses(t *testing.T) {
	r := newRig(t)
	const size = 400_000 // items, and so 1.6 MB
	r.run(`blocks:
  in:     {type: ramp, items: 800000, node: a}
  frames: {type: stream_to_vector, size: 400000, node: a}
  items:  {type: vector_to_stream, node: b}
  pack:   {type: stream_to_packets, items: 400000, node: b}
  unpack: {type: packets_to_stream, format: f32, node: a}
  out:    {type: keep}
connect: [in -> frames -> items -> pack -> unpack -> out]`)
	r.wantItems(2*size, counted)
}

func TestMessagesKeepTheirOrderAndSetParameters(t *testing.T) {
	r := newRig(t)
	stats := r.run(`blocks:
  in:   {type: ramp, items: 6000000, node: a}
  pick: {type: labels_to_messages, node: a}
  pass: {type: echo, node: b}
  got:  {type: echo}
connect: [in -> pick -> pass -> got]`)
	got := block[echo](r, "got").messages
	if len(got) != 6000 || stats.Links[0].Messages != 6000 {
		t.Fatalf("%d messages came: %+v", len(got), stats.Links)
	}
	for i, m := range got {
		if m.(flow.Label).Index != uint64(1000*i) {
			t.Fatalf("message %d is %v", i, m)
		}
	}

	run, err := r.start(`blocks:
  in:     {type: signal_source, wave: constant, format: f32, rate: 100k, node: b}
  pace:   {type: throttle, node: b}
  scale:  {type: multiply_const, value: 1, node: b}
  out:    {type: null_sink, node: b}
  strobe: {type: message_strobe, value: 5, period: 1h, node: a}
connect: [in -> pace -> scale -> out, strobe -> scale.value]`)
	r.must(err)
	for last := float32(0); last != 5; {
		taken, err := run.Probe(t.Context(), "scale", 1)
		r.must(err)
		last = flow.Cast[float32](taken.Bytes)[0]
	}
	run.Stop()
	r.must(run.Wait())
}

func TestAFinishedReaderEndsItsWriters(t *testing.T) {
	r := newRig(t)
	for _, source := range []string{"items: 0", "items: 5000, then: wait"} {
		r.run(`blocks:
  in:   {type: ramp, ` + source + `, node: a}
  pass: {type: copy, node: b}
  head: {type: head, items: 1000}
  out:  {type: keep}
connect: [in -> pass -> head -> out]`)
		r.wantItems(1000, counted)
	}
}

func TestDiamondsAndLoopsSpanNodes(t *testing.T) {
	r := newRig(t)
	r.options.Chunk = 1024 // so that one branch's step is far beyond the other's pool
	r.run(`blocks:
  in:     {type: ramp, items: 600000, node: a}
  frames: {type: stream_to_vector, size: 300000, node: b}
  items:  {type: vector_to_stream, node: b}
  sum:    {type: add, node: a}
  out:    {type: keep}
connect: [in -> sum.a -> out, in -> frames -> items -> sum.b]`)
	r.wantItems(600_000, func(i int) float32 { return float32(2 * i) })

	r.run(`blocks:
  in:   {type: ramp, items: 3000, node: a}
  sum:  {type: add, node: a}
  wait: {type: delay, items: 1000, node: b}
  out:  {type: keep}
connect: [in -> sum.a -> out, sum -> wait -> sum.b]`)
	r.wantItems(3000, func(i int) float32 { return float32(i + max(0, i-1000) + max(0, i-2000)) })
}

func TestStopLosesNothingOnARoundTrip(t *testing.T) {
	r := newRig(t)
	run, err := r.start(`blocks:
  in:   {type: ramp, node: a}
  pass: {type: copy, node: b}
  pace: {type: throttle, node: a}
  out:  {type: keep}
connect: [in -> pass -> pace -> out]`)
	r.must(err)
	_, err = run.Probe(t.Context(), "pace", 1000)
	r.must(err)
	run.Stop()
	r.must(run.Wait())
	r.wantItems(int(run.Stats().Blocks["in"].ItemsOut), counted)
}

func TestLiveCallsReachANode(t *testing.T) {
	r := newRig(t)
	run, err := r.start(`blocks:
  in:    {type: ramp, node: a}
  pace:  {type: throttle, node: a}
  scale: {type: opencl_kernel, args: {g: 1}, node: b, code: "kernel void k(global const float* x, global float* y, float g) { y[get_global_id(0)] = g * x[get_global_id(0)]; }"}
  out:   {type: keep}
connect: [in -> pace -> scale -> out]`)
	r.must(err)
	taken, err := run.Probe(t.Context(), "pace.out", 300_000) // more than a payload
	r.must(err)
	if items := flow.Cast[float32](taken.Bytes); len(items) != 300_000 || items[299_999] != counted(int(taken.Index)+299_999) || len(taken.Labels) != 300 {
		t.Errorf("the probe gave %d items and %d labels", len(items), len(taken.Labels))
	}
	view, err := run.Traces(t.Context(), "pace.out", taken.Stream, traces.View{Kind: traces.Time, Size: 16})
	if err != nil || len(view.Traces[0]) != 16 || view.Traces[0][15] != counted(int(view.Index)+15) {
		t.Errorf("the view is %v, %v", view, err)
	}
	r.must(run.Set("scale", "args.g", "-1"))
	if args, err := run.Get("scale", "args"); err != nil || args.(map[string]any)["g"] != "-1" {
		t.Errorf("Get gives %v, %v", args, err)
	}
	r.wantError(run.Set("scale", "consume", 2), `on node "b"`, "consume")
	r.wantError(run.Set("scale", "binary", "../x.bin"), "outside the node's root")
	r.wantError(run.Set("scal", "args.g", 2), `did you mean "scale"`)
	if err := run.Tap(t.Context(), "scale", 1<<20, func(s scheduler.Snapshot) error {
		if slices.ContainsFunc(flow.Cast[float32](s.Bytes), func(x float32) bool { return x < 0 }) {
			return io.EOF
		}
		return nil
	}); !errors.Is(err, io.EOF) {
		t.Errorf("the tap saw no change: %v", err)
	}
	run.Stop()
	r.must(run.Wait())
	if !slices.ContainsFunc(block[keep](r, "out").labels, func(l flow.Label) bool { return l.Key == flow.LabelParam }) {
		t.Error("the change left no label")
	}
	if err := run.Set("scale", "args.g", 2); !errors.Is(err, scheduler.ErrEnded) {
		t.Errorf("after the end: %v", err)
	}
}

func TestAFailureOnOneNodeEndsAll(t *testing.T) {
	r := newRig(t)
	run, err := r.start(`blocks:
  in:    {type: ramp, items: 5000, then: fail, node: a}
  out:   {type: keep}
  other: {type: ramp, items: 1, then: wait, node: b}
  drop:  {type: null_sink, node: a}
connect: [in -> out, other -> drop]`)
	r.must(err)
	r.wantError(run.Wait(), `t.yaml:2:3: block "in": on node "a": the antenna fell off`)
	r.wantItems(5000, counted)
}

func TestFaultsComeBeforeAnythingOpens(t *testing.T) {
	r := newRig(t)
	outside, kept := t.TempDir(), filepath.Join(r.root, "kept.f32")
	r.must(errors.Join(os.WriteFile(kept, []byte("keep"), 0o666), os.Symlink(outside, filepath.Join(r.root, "link"))))
	for middle, want := range map[string][]string{
		"{type: copy, node: c}":                          {"t.yaml:3:", `there is no node "c"`, "--local"},
		"{type: cpy, node: b}":                           {"t.yaml:3:", `on node "b"`, `did you mean "copy"`},
		"{type: fm_demod, node: b}":                      {"t.yaml:6:", `"mid" takes cf32, but "in" gives f32`},
		"{type: multiply_const, device: Z80, node: b}":   {"t.yaml:3:", "no OpenCL device matches"},
		"{type: file_sink, path: link/x.f32, node: b}":   {"t.yaml:3:", "outside the node's root"},
		"{type: file_sink, path: '-', node: b}":          {"t.yaml:3:", "no standard input or output"},
		"{type: file_sink, path: kept.f32, node: b}":     {"it would overwrite", "kept.f32"},
		"{type: file_sink, path: absent/x.f32, node: b}": {"t.yaml:3:", "there is no folder"},
	} {
		onward := ", mid -> drop"
		if strings.Contains(middle, "file_sink") {
			onward = ", in -> drop"
		}
		_, err := r.start("blocks:\n  in: {type: ramp, node: a}\n  mid: " + strings.Replace(middle, "multiply_const,", "multiply_const, value: 2,", 1) +
			"\n  out: {type: file_sink, path: kept.f32, node: a}\n  drop: {type: null_sink}\nconnect: [in -> out, in -> mid" + onward + "]")
		r.wantError(err, want...)
	}
	_, err := r.start("blocks:\n  x: {type: echo, node: a}\n  y: {type: echo, node: b}\nconnect: [x -> y -> x]")
	r.wantError(err, "loop of messages through several nodes")
	if text, _ := os.ReadFile(kept); string(text) != "keep" {
		t.Errorf("an output was touched: %q", text)
	}
}

// twice is a composite written in Go.
type twice struct {
	In  flow.Input
	Out flow.Output
}

func (*twice) Compose(g *flow.Graph) error {
	g.Add("double", flow.Func(func(x float32) float32 { return 2 * x }))
	g.Chain("in", "double", "out")
	return nil
}

func TestACompositeTakesItsBlocksToItsNode(t *testing.T) {
	r := newRig(t)
	run, err := r.start("blocks:\n  in: {type: ramp, items: 99, node: a}\n  two: {type: twice, node: b}\n  out: {type: keep}\nconnect: [in -> two -> out]")
	r.must(err)
	r.must(run.Wait())
	r.wantItems(99, func(i int) float32 { return float32(2 * i) })
	if b := run.Plan().Blocks[1]; b.Name != "two/double" || !strings.HasPrefix(b.Reason, `on node "b"`) {
		t.Errorf("%+v", b)
	}
}
