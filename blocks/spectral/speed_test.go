package spectral

import (
	"errors"
	"fmt"
	"io"
	"log/slog"
	"testing"

	"github.com/flowrun/flowrun/blocks/arith"
	"github.com/flowrun/flowrun/cl"
	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/flow/flowtest"
	"github.com/flowrun/flowrun/kernel/program"
	"github.com/flowrun/flowrun/scheduler"
)

// repeater gives noise. On the host it copies each item, and on a device it
// fills each buffer once, so that only the blocks under test move data.
type repeater struct {
	Out flow.Out[complex64]

	noise  []complex64
	kernel *program.Kernel
	filled map[cl.Mem]bool
}

func (r *repeater) Setup(s *flow.Setup) error {
	r.noise, s.Cost = flowtest.Noise[complex64](8192, 1), 0.2
	return nil
}

func (r *repeater) Work(*flow.Env) error {
	for dst := r.Out.Items(); len(dst) > 0; {
		dst = dst[copy(dst, r.noise):]
	}
	return nil
}

func (r *repeater) Build(target *flow.Target) (_ flow.Launcher, err error) {
	r.filled = map[cl.Mem]bool{}
	r.kernel, err = program.NewKernel(target.Device, `kernel void fill(global float *out, ulong at) {
  const uint i = get_global_id(0);
  out[at + i] = (int)((i ^ i >> 7) * i * 2654435761u) * 0x1p-31f;
}`, "", "fill")
	return r, err
}

func (r *repeater) Launch(l *flow.Launch) error {
	if r.filled[l.Out[0].Mem] {
		return nil
	}
	r.filled[l.Out[0].Mem] = true
	args := r.kernel.Args(0)
	args.View(l.Out[0], 4)
	return errors.Join(args.Err(), r.kernel.Run(l.Queue, 2*l.Steps))
}

func (r *repeater) Release() { r.kernel.Release() }

// enough ends the run after so many elements, wherever they are.
type enough struct {
	In flow.Input

	left, length int
}

func (e *enough) Setup(s *flow.Setup) error {
	e.length, s.Gate, s.Cost = s.In[0].Type.Len(), true, 0.01
	return nil
}

func (e *enough) Work(*flow.Env) error {
	if e.left -= e.In.Len() * e.length; e.left <= 0 {
		return io.EOF
	}
	return nil
}

// rate runs a chain until it has given so many elements, and returns the input
// items a second.
func rate(t testing.TB, device string, elements int, chain ...flow.Block) float64 {
	var g flow.Graph
	var names []string
	for i, block := range append(append([]flow.Block{&repeater{}}, chain...), &enough{left: elements}) {
		names = append(names, fmt.Sprint("b", i))
		g.Add(names[i], block)
	}
	g.Chain(names...)
	stats, err := scheduler.Run(t.Context(), &g, scheduler.Options{Device: device, Logger: slog.New(slog.DiscardHandler)})
	if err != nil {
		t.Fatal(err)
	}
	return float64(stats.Blocks["b1"].ItemsIn) / stats.Seconds
}

// An operation is 2^20 items. On a GPU, give a count such as -benchtime 20000x,
// as each run opens the device.
func BenchmarkChains(b *testing.B) {
	type chain = []flow.Block
	for _, device := range []string{"cpu", flowtest.Device(b)} {
		for _, c := range []struct {
			name  string
			chain func() chain
			out   int // elements for an operation
		}{
			{"fft1024", func() chain { return chain{&FFT{Size: 1024}} }, 1 << 20},
			{"fft1024+power", func() chain { return chain{&FFT{Size: 1024}, &arith.Power{}} }, 1 << 20},
			{"fft4096", func() chain { return chain{&FFT{Size: 4096}} }, 1 << 20},
			{"fft65536", func() chain { return chain{&FFT{Size: 65536}} }, 1 << 20},
			{"spectrum1024x64", func() chain { return chain{&Spectrum{Average: 64}} }, 1 << 14},
			{"channelizer64", func() chain { return chain{&Channelizer{Channels: 64}} }, 1 << 20},
			{"channelizer64x2", func() chain { return chain{&Channelizer{Channels: 64, Oversample: 2}} }, 1 << 21},
		} {
			b.Run(device+"/"+c.name, func(b *testing.B) {
				b.ReportMetric(rate(b, device, b.N*c.out, c.chain()...)/1e6, "MS/s")
			})
		}
	}
}
