package scheduler_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/flowrun/flowrun/dma"
	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/flow/flowtest"
	"github.com/flowrun/flowrun/internal/testing/delays"
	"github.com/flowrun/flowrun/scheduler"
)

func TestOutputDoesNotDependOnChunks(t *testing.T) {
	everywhere(t, func(t *testing.T, options scheduler.Options) {
		for _, c := range []struct{ length, chunk int }{{0, 0}, {1, 0}, {1, 1}, {4099, 1}, {4099, 97}, {4099, 4096}, {3_000_017, 0}, {3_000_017, 65521}} {
			in, out := flowtest.Noise[uint32](c.length, 1), &sink{}
			long, decimate := newStir(1, 1, 1, 5000), newStir(1, 7, 2, 3)
			decimate.Pad, options.Chunk = true, c.chunk
			run(t, line(&source{Items: in}, long, decimate, out), options)
			same(t, fmt.Sprint(c), out.Items, decimate.reference(long.reference(in)))
		}
	})
}

func TestDiamondsDoNotDeadlock(t *testing.T) {
	everywhere(t, func(t *testing.T, options scheduler.Options) {
		for _, options.Chunk = range []int{3, 1000, 0} {
			in, out := flowtest.Noise[uint32](20000, 2), &sink{}
			frames, history, join := newStir(1, 8192, 8192, 0), newStir(1, 3, 3, 9000), newStir(3, 1, 1, 0)
			g := line(&source{Items: in}, frames)
			g.Add("history", history)
			g.Add("join", join)
			g.Add("out", out)
			g.Chain("b", "join.in0", "out")
			g.Chain("a", "history", "join.in1")
			g.Chain("a", "join.in2")
			run(t, g, options)
			same(t, fmt.Sprint(options.Chunk), out.Items, join.reference(frames.reference(in), history.reference(in), in))
		}
	})
}

func TestFeedbackThroughALead(t *testing.T) {
	everywhere(t, func(t *testing.T, options scheduler.Options) {
		for _, lead := range []int{1, 50} {
			in, out := ramp(300), &sink{}
			g := line(&source{Items: in, Seed: 1})
			g.Add("join", newStir(2, 1, 1, 0))
			g.Add("delay", &window{Lead: lead, Stop: 1 << 30, Cost: 1})
			g.Add("out", out)
			g.Chain("a", "join.in0", "delay", "join.in1", "out")
			run(t, g, options)
			want := make([]uint32, len(in))
			for i := range want {
				if want[i] = 15 * in[i]; i >= lead {
					want[i] += 45 * want[i-lead]
				}
			}
			same(t, "loop", out.Items, want)
		}
	})
}

func transferred(stats scheduler.Stats) (up, down, copied uint64) {
	for _, e := range stats.Edges {
		up, down, copied = up+e.BytesUploaded, down+e.BytesDownloaded, copied+e.BytesCopied
	}
	return up, down, copied
}

func TestAChainMovesEachByteOnce(t *testing.T) {
	onDevice(t, func(t *testing.T, options scheduler.Options) {
		const items = 1_000_003
		options.NoFuse, options.Chunk = true, 50000
		blocks, want, out := []flow.Block{&counter{}, &window{Stop: items, Cost: 1}}, ramp(items), &sink{}
		for i := range uint32(8) {
			blocks, want = append(blocks, newAffine(3, i)), affineOf(3, i, want)
		}
		stats := run(t, line(append(blocks, out)...), options)
		same(t, "output", out.Items, want)
		bytes := uint64(4 * items)
		if options.Transfer == "mapped" {
			bytes = 0
		}
		if up, down, copied := transferred(stats); up != bytes || down != bytes || copied != 0 {
			t.Errorf("%d bytes up, %d down and %d copied; want %d, %d and 0", up, down, copied, bytes, bytes)
		}
		for _, e := range stats.Edges[2:9] {
			if e.Memory != "device" || e.Items != items {
				t.Errorf("between kernels: %+v", e)
			}
		}
	})
}

type slowSink struct{ sink }

func (s *slowSink) Work(env *flow.Env) error {
	time.Sleep(200 * time.Microsecond)
	return s.sink.Work(env)
}

func TestFanOutTransfersOnce(t *testing.T) {
	onDevice(t, func(t *testing.T, options scheduler.Options) {
		for _, forkIsKernel := range []bool{false, true} {
			restore := delays.Commands(t, 1)
			in, doubled, next, slow, tap := ramp(100_000), &sink{}, &sink{}, &slowSink{}, &sink{}
			g, fork, downloads := line(&source{Items: in}), "a", uint64(2)
			if forkIsKernel {
				g, fork, downloads = line(&source{Items: in}, newAffine(1, 0)), "b", 3
			}
			for name, block := range map[string]flow.Block{
				"double": newAffine(2, 0), "increment": newAffine(1, 1), "doubled": doubled, "next": next, "slow": slow, "tap": tap,
			} {
				g.Add(name, block)
			}
			g.Chain(fork, "double", "doubled")
			g.Chain(fork, "increment", "next")
			g.Chain(fork, "slow")
			g.Chain(fork, "tap")
			options.Chunk = 3000
			up, down, _ := transferred(run(t, g, options))
			restore()
			same(t, "doubled", doubled.Items, affineOf(2, 0, in))
			same(t, "next", next.Items, affineOf(1, 1, in))
			same(t, "slow", slow.Items, in)
			same(t, "tap", tap.Items, in)
			if options.Transfer == "staged" && (up != 400_000 || down != downloads*400_000) {
				t.Errorf("%d bytes up and %d down, want 400000 and %d", up, down, downloads*400_000)
			}
		}
	})
}

// TestMain asks PoCL for two devices.
func TestEdgesBetweenDevices(t *testing.T) {
	devices, err := dma.List()
	if len(devices) < 2 {
		t.Fatalf("this needs two OpenCL devices, and there are %d (%v)", len(devices), err)
	}
	onDevice(t, func(t *testing.T, options scheduler.Options) {
		first, second := options.Device, devices[0].ID
		if first == second {
			second = devices[1].ID
		}
		in, out, tap, middle := flowtest.Noise[uint32](50_000, 3), &sink{}, &sink{}, newStir(1, 1, 1, 9)
		g := line(&source{Items: in, Seed: 1}, newAffine(3, 1), middle, newAffine(5, 2), out)
		g.Nodes[2].Device = second
		g.Add("tap", tap)
		g.Chain("b", "tap")
		options.Chunk = 4000
		stats := run(t, g, options)
		same(t, "output", out.Items, affineOf(5, 2, middle.reference(affineOf(3, 1, in))))
		same(t, "tap", tap.Items, affineOf(3, 1, in))
		if e := stats.Edges[1]; e.BytesUploaded != 200_000 {
			t.Errorf("between the devices: %+v", e)
		}
	})
}

func TestLabelsKeepTheirPlace(t *testing.T) {
	everywhere(t, func(t *testing.T, options scheduler.Options) {
		for _, c := range []struct{ items, every, consume, produce, chunk int }{{24, 1, 6, 1, 5}, {8000, 25, 1, 5, 7}, {25, 24, 6, 1, 0}} {
			in, out := &source{Items: ramp(c.items)}, &sink{}
			var want []flow.Label
			for i := 0; i < c.items; i += c.every {
				in.Labels = append(in.Labels, flow.Label{Index: uint64(i), Key: "k", Value: i})
				if i < c.items/c.consume*c.consume { // the others go with the dropped tail
					want = append(want, flow.Label{Index: uint64(i * c.produce / c.consume), Key: "k", Value: i})
				}
			}
			options.Chunk = c.chunk
			run(t, line(in, newStir(1, c.consume, c.produce, 11), out), options)
			if len(out.Items) != c.items/c.consume*c.produce || !slices.Equal(out.Labels, want) {
				t.Errorf("%+v: %d items with labels %v, want %v", c, len(out.Items), out.Labels, want)
			}
		}
	})
}

func TestAPartialStepIsCountedAndReported(t *testing.T) {
	everywhere(t, func(t *testing.T, options scheduler.Options) {
		var log strings.Builder
		options.Logger, options.Chunk = textLogger(&log), 1024
		frames, out := newStir(1, 4097, 1, 0), &sink{}
		stats := run(t, line(&source{Items: ramp(8200)}, newAffine(1, 0), frames, out), options)
		same(t, "frames", out.Items, frames.reference(ramp(8200)))
		before, got := stats.Blocks["b"], stats.Blocks["c"]
		if before.ItemsOut != 8200 || got.ItemsIn != 8194 || got.ItemsOut != 2 || got.ItemsLeft != 6 {
			t.Errorf("counters are %+v and %+v", before, got)
		}
		if !strings.Contains(log.String(), "block=c items=6") {
			t.Errorf("the log has no warning: %s", log.String())
		}
	})
}

func TestAFinishedReaderDoesNotCutOthersShort(t *testing.T) {
	everywhere(t, func(t *testing.T, options scheduler.Options) {
		short, long := &sink{}, &sink{}
		g := line(&counter{}, newAffine(1, 0), &window{Stop: 10}, short)
		g.Add("head", &window{Stop: 300_000})
		g.Add("long", long)
		g.Chain("b", "head", "long")
		options.Chunk = 10_000
		run(t, g, options)
		same(t, "short", short.Items, ramp(10))
		same(t, "long", long.Items, ramp(300_000))
	})
}

// NVIDIA completes a mapping for writing early, which let the host refill a
// chunk that a kernel had yet to read.
func TestAChunkIsNotRefilledBeforeItIsRead(t *testing.T) {
	onDevice(t, func(t *testing.T, options scheduler.Options) {
		out := &sink{}
		options.Chunk = 1
		run(t, line(&source{Items: ramp(3000)}, newAffine(1, 0), out), options)
		same(t, "output", out.Items, ramp(3000))
	})
}
