package filter

import (
	"errors"
	"fmt"
	"io"
	"log/slog"
	"testing"

	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/flow/flowtest"
	"github.com/flowrun/flowrun/kernel/program"
	"github.com/flowrun/flowrun/scheduler"
)

// stale is a source that fills each of its buffers with noise once, so that
// only the blocks under test move data.
type stale struct {
	Out flow.Output

	items  flow.Type
	kernel *program.Kernel
	filled map[any]bool
}

func (s *stale) Setup(setup *flow.Setup) error {
	setup.Out[0], setup.Cost, s.filled = flow.Stream{Type: s.items, Rate: 2.4e6}, 0.01, map[any]bool{}
	return nil
}

func (s *stale) Work(*flow.Env) error {
	if dst := flow.Cast[float32](s.Out.Bytes()); !s.filled[&dst[0]] {
		s.filled[&dst[0]] = copy(dst, flowtest.Noise[float32](len(dst), 1)) > 0
	}
	return nil
}

func (s *stale) Build(target *flow.Target) (_ flow.Launcher, err error) {
	s.kernel, err = program.NewKernel(target.Device, `kernel void noise(global float *out, ulong at) {
  const uint i = get_global_id(0);
  out[at + i] = (int)(i * i * 2654435761u) * 0x1p-31f;
}`, "", "noise")
	return s, err
}

func (s *stale) Launch(l *flow.Launch) error {
	if s.filled[l.Out[0].Mem] {
		return nil
	}
	s.filled[l.Out[0].Mem] = true
	args := s.kernel.Args(0)
	args.View(l.Out[0], 4)
	return errors.Join(args.Err(), s.kernel.Run(l.Queue, l.Out[0].Size/4))
}

func (s *stale) Release() { s.kernel.Release() }

// until ends the run at a time in the stream, without looking at an item.
type until struct {
	In flow.Input

	seconds, rate float64
}

func (u *until) Setup(s *flow.Setup) error {
	u.rate, s.Gate, s.Cost = s.In[0].Rate, true, 0.01
	return nil
}

func (u *until) Work(*flow.Env) error {
	if float64(u.In.Index()) >= u.seconds*u.rate {
		return io.EOF
	}
	return nil
}

// speed returns the input items a second of a chain.
func speed(t testing.TB, device string, in flow.Type, items int, chain ...flow.Block) float64 {
	var g flow.Graph
	var names []string
	for i, block := range append(append([]flow.Block{&stale{items: in}}, chain...), &until{seconds: float64(items) / 2.4e6}) {
		names = append(names, fmt.Sprint(i))
		g.Add(names[i], block)
	}
	g.Chain(names...)
	stats, err := scheduler.Run(t.Context(), &g, scheduler.Options{Device: device, Logger: slog.New(slog.DiscardHandler)})
	if err != nil {
		t.Fatal(err)
	}
	return float64(stats.Blocks["1"].ItemsIn) / stats.Seconds
}

func lowpass(count, decimate int) *FIR {
	return &FIR{Taps: Taps{Lowpass: 15e3, Count: count}, Decimate: decimate}
}

// An operation is 2^20 items. On a GPU, give a count such as -benchtime 5000x,
// as each run opens the device.
func BenchmarkBlocks(b *testing.B) {
	for _, device := range []string{"cpu", flowtest.Device(b)} {
		for _, c := range []struct {
			name string
			in   flow.Type
			new  func() flow.Block
		}{
			{"fir128", flow.CF32, func() flow.Block { return lowpass(128, 1) }},
			{"fir128d8", flow.CF32, func() flow.Block { return lowpass(128, 8) }},
			{"fir101d10", flow.CF32, func() flow.Block { return lowpass(101, 10) }},
			{"fir81d5real", flow.F32, func() flow.Block { return lowpass(81, 5) }},
			{"fir2048", flow.CF32, func() flow.Block { return lowpass(2048, 1) }},
			{"resample160:147", flow.CF32, func() flow.Block { return &Resample{Interpolate: 160, Decimate: 147} }},
			{"resample1.0001", flow.CF32, func() flow.Block { return &Resample{Ratio: 1.0001} }},
			{"average10000", flow.F32, func() flow.Block { return &MovingAverage{Length: 10000} }},
			{"iir4", flow.F32, func() flow.Block { return &IIR{Lowpass: 15e3, Order: 4} }},
		} {
			b.Run(device+"/"+c.name, func(b *testing.B) { b.ReportMetric(speed(b, device, c.in, b.N<<20, c.new())/1e6, "MS/s") })
		}
	}
}
