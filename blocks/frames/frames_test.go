package frames_test

import (
	"bytes"
	"fmt"
	"log/slog"
	"math"
	"math/cmplx"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/flowrun/flowrun/blocks/arith"
	"github.com/flowrun/flowrun/blocks/frames"
	"github.com/flowrun/flowrun/blocks/spectral"
	"github.com/flowrun/flowrun/blocks/stream"
	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/flow/flowtest"
	"github.com/flowrun/flowrun/scheduler"
)

func copies[B any](block B) func() flow.Block {
	return func() flow.Block { fresh := block; return &fresh }
}

func places(t *testing.T) []string { return []string{"cpu", flowtest.Device(t)} }

// through runs some blocks in a row, and returns the sink and the log.
func through[O flow.Element](t *testing.T, options scheduler.Options, blocks ...flow.Block) (*flowtest.Sink[O], string, error) {
	var g flow.Graph
	var names []string
	var log bytes.Buffer
	sink := &flowtest.Sink[O]{}
	for i, block := range append(blocks, sink) {
		names = append(names, fmt.Sprint("b", i))
		g.Add(names[i], block)
	}
	g.Chain(names...)
	options.Logger = slog.New(slog.NewTextHandler(&log, nil))
	_, err := scheduler.Run(t.Context(), &g, options)
	return sink, log.String(), err
}

func TestStreamsJoinAndPart(t *testing.T) {
	for _, width := range []int{1, 2} {
		streams := [][]int16{flowtest.Noise[int16](4000, 1), flowtest.Noise[int16](4000, 2), flowtest.Noise[int16](4000, 3)}
		var joined []int16
		for at := 0; at < 4000; at += width {
			for _, s := range streams {
				joined = append(joined, s[at:at+width]...)
			}
		}
		flowtest.Check(t, flowtest.Case[int16, int16]{
			New: copies(frames.StreamsToVector{Ports: 3}), In: streams, Frame: width, Want: [][]int16{joined},
		})
		flowtest.Check(t, flowtest.Case[int16, int16]{
			New: copies(frames.VectorToStreams{Ports: 3}), In: [][]int16{joined}, Frame: 3 * width, Want: streams,
		})
	}
}

func TestOverlapAndSlice(t *testing.T) {
	x := [][]float32{{1, 2, 3, 4, 5, 6, 7, 8}}
	for _, c := range []flowtest.Case[float32, float32]{
		{New: copies(frames.Overlap{Size: 4, Hop: 3}), Want: [][]float32{{0, 1, 2, 3, 3, 4, 5, 6}}},
		{New: copies(frames.Slice{Start: -3, Length: 4, Pad: true}), Frame: 4, Want: [][]float32{{2, 3, 4, 0, 6, 7, 8, 0}}},
		{New: copies(frames.Slice{Start: 3, Length: 9}), Frame: 4, Want: [][]float32{{4, 8}}},
	} {
		c.In = x
		flowtest.Check(t, c)
	}
}

func TestMultiplyRows(t *testing.T) {
	x := []complex64{1, 1i, 2, 3, 4, 5, 6i, 7}
	flowtest.Check(t, flowtest.Case[complex64, complex64]{
		New: copies(frames.MultiplyRows{Table: [][]complex128{{1i, 2}, {-1, 0}}, Rows: 2, Conjugate: "table"}),
		In:  [][]complex64{x}, Frame: 2,
		Want: [][]complex64{{-1i, 2i, -2i, 6, -1, 0, -2, 0, -4i, 10, 6, 14, -4, 0, -6i, 0}},
	})
	flowtest.Check(t, flowtest.Case[complex64, complex64]{
		New: copies(frames.MultiplyRows{Items: 2, Conjugate: "input", IFFT: true}),
		In:  [][]complex64{x, {2, 2, 0, 2i}}, Frame: 2, Tolerance: 1e-6,
		Want: [][]complex64{{1 - 1i, 1 + 1i, 5, -1, 5i, -5i, 7i, -7i}},
	})
	flowtest.Check(t, flowtest.Case[int32, complex64]{
		New: copies(frames.MultiplyRows{Table: [][]complex128{{2, 4}}, IFFT: true}),
		In:  [][]int32{{1, 2, 100_000, 0}}, Frame: 2, Tolerance: 1e-6,
		Want: [][]complex64{{5, -3, 100_000, 100_000}},
	})
}

func TestCorrelationsAreAveragedInPower(t *testing.T) {
	flowtest.Check(t, flowtest.Case[complex64, float32]{
		New: copies(frames.CorrelateRows{Table: [][]complex128{{1}, {1, 1i}}, Average: 2}),
		In:  [][]complex64{{1, 1i, 0, 3, 0, 0, 0, 2, 0, 0, 0, 2i}}, Frame: 3, Tolerance: 1e-6,
		Want: [][]float32{{5, 0.5, 0, 6.5, 0.5, 5, 0, 2, 2, 2, 4, 2}},
	})
}

func TestMatrixFromAStream(t *testing.T) {
	flowtest.Check(t, flowtest.Case[float32, float32]{
		New: copies(frames.MatrixMultiply{Items: 2}), Frame: 2,
		In: [][]float32{{1, 2, 3, 4, 5, 6, 7, 8}, {1, 1, 1, -1}}, Want: [][]float32{{3, 7, -1, -1}},
	})
}

func TestMatrixIsLive(t *testing.T) {
	for _, device := range places(t) {
		var g flow.Graph
		sink := &flowtest.Sink[float32]{}
		g.Add("in", &stream.SignalSource{Wave: "constant", Format: flow.F32.Vector(2), Rate: 1e5, Amplitude: 1})
		g.Add("pace", &stream.Throttle{})
		g.Add("beam", &frames.MatrixMultiply{Matrix: [][]complex128{{1, 2}}})
		g.Add("out", sink)
		g.Chain("in", "pace", "beam", "out")
		run, err := scheduler.Start(t.Context(), &g, scheduler.Options{Device: device})
		if err != nil {
			t.Fatal(err)
		}
		if err := run.Set("beam", "matrix", [][]float64{{5, 2}}); err != nil {
			t.Error(err)
		}
		for after := run.Stats().Blocks["beam"].ItemsOut; run.Stats().Blocks["beam"].ItemsOut == after; {
			time.Sleep(time.Millisecond)
		}
		run.Stop()
		if err := run.Wait(); err != nil {
			t.Fatal(err)
		}
		if got := fmt.Sprint(slices.Compact(sink.Items)); got != "[3 7]" && got != "[7]" {
			t.Errorf("on %s, the outputs are %s", device, got)
		}
	}
}

func TestShiftBankKeepsItsPhase(t *testing.T) {
	const length, rate = 50, 1000
	x := flowtest.Noise[complex64](40*length, 1)
	var want []complex64
	for at := 0; at < len(x); at += length {
		for f := -14.0; f <= 14; f += 7 {
			for n := at; n < at+length; n++ {
				want = append(want, x[n]*complex64(cmplx.Rect(1, -2*math.Pi*f*float64(n)/rate)))
			}
		}
	}
	flowtest.Check(t, flowtest.Case[complex64, complex64]{
		New: copies(frames.ShiftBank{Span: 15, Step: 7}), In: [][]complex64{x}, Frame: length, Rate: rate / length,
		Want: [][]complex64{want}, Tolerance: 1e-6,
	})
}

// The group is a prime number of items, and larger than any step.
func TestALongGroupIsExactAndItsEndIsReported(t *testing.T) {
	const items = 17_000_023
	for _, device := range places(t) {
		source := &stream.SignalSource{Wave: "constant", Format: flow.F32, Rate: items, Amplitude: 0.1}
		sink, log, err := through[float32](t, scheduler.Options{Device: device, Chunk: 20_000},
			source, &stream.Head{Items: 2*items + 5}, &frames.Integrate{Items: items, How: "mean"})
		if err == nil {
			err = flowtest.Compare(sink.Items, []float32{0.1, 0.1}, 1e-6)
		}
		if err != nil || !strings.Contains(log, "items=5") || math.Abs(sink.Stream.Rate-1) > 1e-12 {
			t.Errorf("on %s: %v, at a rate of %g, with the log %q", device, err, sink.Stream.Rate, log)
		}
	}
}

func TestIntegratingMapsMovesLabels(t *testing.T) {
	flowtest.Check(t, flowtest.Case[uint8, uint64]{
		New: copies(frames.Integrate{Items: 2, Rows: 2}), In: [][]uint8{{255, 1, 255, 2, 3, 4, 5, 6, 7}}, Want: [][]uint64{{510, 3, 8, 10}},
		Labels: []flow.Label{{Index: 4, Key: "here"}}, WantLabels: []flow.Label{{Index: 2, Key: "here"}},
	})
}

func TestFFTColumnsIsTransposeAndFFT(t *testing.T) {
	x := flowtest.Noise[complex64](3*12*20, 1)
	source := func() flow.Block { return &flowtest.Source[complex64]{Items: x, Frame: 20, Rate: 600} }
	want, _, err := through[complex64](t, scheduler.Options{Device: "cpu"},
		source(), &frames.Transpose{Rows: 12}, &spectral.FFT{Window: "hann", Shift: true})
	if err != nil {
		t.Fatal(err)
	}
	for _, device := range places(t) {
		got, _, err := through[complex64](t, scheduler.Options{Device: device}, source(), &frames.FFTColumns{Rows: 12, Window: "hann", Shift: true})
		if err == nil {
			err = flowtest.Compare(got.Items, want.Items, 1e-6)
		}
		if err != nil || got.Stream != want.Stream || got.Stream.Across.At(0) != -300 || got.Stream.Along.Len != 20 {
			t.Errorf("on %s: %v, in %+v", device, err, got.Stream)
		}
	}
}

func TestAxesFollowTheFrames(t *testing.T) {
	times := flow.Axis{Len: 8, Name: "time", Unit: "s", Step: 0.125}
	shifts := flow.Axis{Len: 9, Name: "Doppler shift", Unit: "Hz", Start: -4, Step: 1}
	for i, c := range []struct {
		block         flow.Block
		across, along flow.Axis
	}{
		{&frames.Transpose{Rows: 9}, shifts, times},
		{&frames.Slice{Start: 2, Length: 3}, flow.Axis{Len: 3, Name: "time", Unit: "s", Start: 0.25, Step: 0.125}, shifts},
		{&frames.Integrate{Items: 2, Rows: 18}, times, shifts},
		{&frames.Integrate{Items: 3}, times, flow.Axis{Len: 3, Name: "Doppler shift", Unit: "Hz", Start: -3, Step: 3}},
		{&frames.Covariance{Items: 2, Inputs: 9}, flow.Axis{Len: 81}, times},
		{&frames.MatrixMultiply{Matrix: slices.Repeat([][]complex128{make([]complex128, 8)}, 8)}, flow.Axis{Len: 8}, shifts},
		{&frames.CorrelateRows{Table: [][]complex128{{1}, {2}}, Rows: 9}, flow.Axis{Len: 8, Name: "delay", Unit: "s", Step: 0.125}, shifts},
	} {
		source := &flowtest.Source[float32]{Items: make([]float32, 32), Rate: 8}
		sink, _, err := through[complex64](t, scheduler.Options{Device: "cpu"},
			source, &stream.StreamToVector{Size: 8}, &frames.ShiftBank{Span: 4, Step: 1}, c.block)
		if err != nil || sink.Stream.Across != c.across || sink.Stream.Along != c.along {
			t.Errorf("case %d: %v, in %+v", i, err, sink.Stream)
		}
	}
}

func TestNeighboursAreFused(t *testing.T) {
	x := flowtest.Noise[complex64](6*40, 1)
	want := make([]float32, 40)
	for i, z := range x {
		want[i/120*20+i%20] += 2 * (real(z)*real(z) + imag(z)*imag(z))
	}
	var g flow.Graph
	sink := &flowtest.Sink[float32]{}
	g.Add("in", &flowtest.Source[complex64]{Items: x, Frame: 20})
	g.Add("power", &arith.Power{})
	g.Add("sum", &frames.Integrate{Items: 6})
	g.Add("gain", &arith.MultiplyConst{Value: 2})
	g.Add("out", sink)
	g.Chain("in", "power", "sum", "gain", "out")
	run, err := scheduler.Start(t.Context(), &g, scheduler.Options{Device: flowtest.Device(t)})
	if err == nil {
		err = run.Wait()
	}
	if err != nil {
		t.Fatal(err)
	}
	if err := flowtest.Compare(sink.Items, want, 1e-6); err != nil {
		t.Error(err)
	}
	for _, b := range run.Plan().Blocks {
		if b.Name == "sum" && len(b.Fused) != 3 {
			t.Errorf("its kernel has %v", b.Fused)
		}
	}
}

func TestRefusals(t *testing.T) {
	for _, c := range []struct {
		block flow.Block
		item  flow.Type
		want  string
	}{
		{&frames.ArgMax{}, flow.CF32.Vector(4), "magnitude, power"},
		{&frames.Integrate{Items: 2, How: "max"}, flow.CF32, "compares real numbers"},
		{&frames.Slice{Start: 4}, flow.F32.Vector(4), "has no element 4"},
		{&frames.VectorToStreams{Ports: 3}, flow.F32.Vector(4), "cannot be divided among 3"},
		{&frames.MatrixMultiply{}, flow.F32.Vector(2), "needs a matrix"},
		{&frames.MatrixMultiply{Matrix: [][]complex128{{1, 2}, {3}}}, flow.F32.Vector(2), "row 1 has 1 values"},
		{&frames.CorrelateRows{Table: [][]complex128{{1, 2, 3}}}, flow.F32.Vector(2), "row 0 has 3 values"},
		{&frames.CorrelateRows{Table: slices.Repeat([][]complex128{{1}}, 65), Average: 4096}, flow.F32.Vector(1024), "average fewer"},
		{&frames.Covariance{Items: 2}, flow.CF32.Vector(10_000), "inputs: 64"},
		{&frames.Transpose{Rows: 1 << 26}, flow.F32.Vector(1 << 20), "over the limit"},
		{&frames.CFAR{Guard: 2, Train: 4, Labels: true}, flow.F32.Vector(5), "no training cells"},
		{&frames.CFAR{Guard: 2, Train: 4, Wrap: true, Labels: true}, flow.F32.Vector(12), "spans 13 elements"},
		{&frames.CFAR{Train: 4, TrainRows: 1, Labels: true}, flow.F32.Vector(12), "need maps"},
	} {
		_, _, err := through[float32](t, scheduler.Options{Device: "cpu"}, &stream.SignalSource{Format: c.item, Rate: 1e6}, c.block)
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%T on %s gives %v, want %q", c.block, c.item, err, c.want)
		}
	}
}
