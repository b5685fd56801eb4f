package opencl_test

import (
	"slices"
	"testing"
	"time"

	"github.com/flowrun/flowrun/blocks/opencl"
	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/flow/flowtest"
	"github.com/flowrun/flowrun/scheduler"
)

func repeater(modulus int) *opencl.Kernel {
	return &opencl.Kernel{Source: features, Kernel: "repeat", Produce: 3, Counts: "n", Args: args{"modulus": modulus}}
}

func repeated(in []uint32, modulus uint32) (out []uint32) {
	for _, x := range in {
		out = append(out, slices.Repeat([]uint32{x}, int(x%modulus))...)
	}
	return out
}

func TestKernelCountsKeepStreamOrder(t *testing.T) {
	in := flowtest.Noise[uint32](long(300_007), 1)
	want := repeated(in, 4)
	twice(t, featured(*repeater(4), in, want, series(len(want), func(i int) uint32 { return ^want[i] })))
	twice(t, featured(opencl.Kernel{Kernel: "odd", Counts: "n"}, []uint8{2, 3, 4, 6, 9}, []uint8{3, 4, 5, 9, 10, 11}))
}

// counted returns a graph of in, a repeater and two sinks, the first of which is out.
func counted(in flow.Block, modulus int) (*flow.Graph, *flowtest.Sink[uint32]) {
	g, out := &flow.Graph{}, &flowtest.Sink[uint32]{}
	g.Add("in", in)
	g.Add("k", repeater(modulus))
	g.Add("out", out)
	g.Add("other", &flowtest.Sink[uint32]{})
	g.Chain("in", "k")
	g.Chain("k.out", "out")
	g.Chain("k.negated", "other")
	return g, out
}

func TestOnlyCountedItemsLeaveTheDevice(t *testing.T) {
	in := make([]uint32, 100_000)
	in[70_000] = 2
	g, out := counted(&flowtest.Source[uint32]{Items: in, Seed: 1}, 4)
	stats, err := scheduler.Run(t.Context(), g, scheduler.Options{Device: flowtest.Device(t), Transfer: "staged"})
	must(t, err)
	edge := stats.Edges[slices.IndexFunc(stats.Edges, func(e scheduler.EdgeStats) bool { return e.From == "k.out" })]
	if k := stats.Blocks["k"]; !slices.Equal(out.Items, []uint32{2, 2}) || edge.BytesDownloaded != 8 || k.ItemsIn != 100_000 || k.ItemsOut != 4 {
		t.Errorf("got %v, with %+v and %+v", out.Items, edge, k)
	}
}

func TestKernelCountAboveProduceFails(t *testing.T) {
	in := make([]uint32, long(10_000))
	in[100] = 4
	g, out := counted(&flowtest.Source[uint32]{Items: in}, 5)
	_, err := scheduler.Run(t.Context(), g, scheduler.Options{Device: flowtest.Device(t)})
	if expectFaults(t, err, `"k"`, "more items than it had room for"); len(out.Items) > 0 {
		t.Errorf("it still gave %v", out.Items)
	}
}

// counter is an endless source of its own indices.
type counter struct{ Out flow.Out[uint32] }

func (c *counter) Work(*flow.Env) error {
	for i := range c.Out.Items() {
		c.Out.Items()[i] = uint32(c.Out.Index()) + uint32(i)
	}
	return nil
}

func TestCountsSurviveSetCommitAndStop(t *testing.T) {
	everyTransfer(t, func(t *testing.T, options scheduler.Options) {
		g, out := counted(&counter{}, 4)
		options.Chunk = 501
		r, err := scheduler.Start(t.Context(), g, options)
		must(t, err)
		read := func() uint64 { return r.Stats().Blocks["k"].ItemsIn }
		pass := func(index uint64) {
			for read() <= index && r.Stats().Seconds < 60 {
				time.Sleep(time.Millisecond)
			}
		}
		for i := range 12 {
			pass(read())
			if next := r.Graph(); i%2 == 0 {
				next.Add("tap", &flowtest.Sink[uint32]{})
				next.Chain("k.out", "tap")
				must(t, r.Commit(next))
			} else {
				next.Remove("tap")
				must(t, r.Commit(next))
			}
		}
		must(t, r.Set("k", "args.modulus", 3))
		pass(read() + 50*501)
		r.Stop()
		must(t, r.Wait())

		in := series(int(r.Stats().Blocks["in"].ItemsOut), func(i int) uint32 { return uint32(i) })
		if len(out.Labels) != 1 || read() != uint64(len(in)) {
			t.Fatalf("it read %d of %d items, and has the labels %v", read(), len(in), out.Labels)
		}
		// The label is on the first output after the change, and so within a few inputs of it.
		at := int(out.Labels[0].Index)
		near := int(out.Items[at])
		if !slices.ContainsFunc([]int{near - 2, near - 1, near}, func(change int) bool {
			return slices.Equal(out.Items[:at], repeated(in[:change], 4)) && slices.Equal(out.Items[at:], repeated(in[change:], 3))
		}) {
			t.Errorf("items were lost or repeated, among %d with a change at %d", len(out.Items), at)
		}
	})
}
