package blocks_test

import (
	"bytes"
	"fmt"
	"log/slog"
	"math"
	"math/big"
	"strings"
	"testing"

	"github.com/flowrun/flowrun/blocks/arith"
	"github.com/flowrun/flowrun/blocks/filter"
	"github.com/flowrun/flowrun/blocks/opencl"
	"github.com/flowrun/flowrun/blocks/stream"
	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/flow/flowtest"
	"github.com/flowrun/flowrun/scheduler"
)

// chainOf names the blocks b0, b1…, and ends them with a null sink.
func chainOf(blocks ...flow.Block) *flow.Graph {
	g := &flow.Graph{}
	var names []string
	for i, b := range append(blocks, &stream.NullSink{}) {
		names = append(names, g.Add(fmt.Sprint("b", i), b).Name)
	}
	g.Chain(names...)
	return g
}

// clips wants the same count from the named block on the host and on a device.
func clips(t *testing.T, name string, want int, graph func() *flow.Graph) {
	t.Helper()
	for _, device := range []string{"cpu", flowtest.Device(t)} {
		g := graph()
		if _, isMap := g.Nodes[1].Block.(*opencl.Map); isMap && device == "cpu" {
			continue
		}
		var log bytes.Buffer
		options := scheduler.Options{Device: device, Chunk: 701, Logger: slog.New(slog.NewTextHandler(&log, nil))}
		stats, err := scheduler.Run(t.Context(), g, options)
		if err != nil {
			t.Fatal(err)
		}
		if got := stats.Blocks[name].Counters[flow.CountClipped]; got != uint64(want) {
			t.Errorf("on %s: %d values were counted, want %d", device, got, want)
		}
		total := fmt.Sprintf("block=%s count=%d", name, want)
		if strings.Contains(log.String(), "clipped") != (want > 0) || want > 0 && !strings.Contains(log.String(), total) {
			t.Errorf("on %s: for %d values the log is %q", device, want, &log)
		}
	}
}

func TestConvertCountsClipping(t *testing.T) {
	in, beyond := make([]float32, 6000), 0
	for i := range in[2000:] { // some pieces have none
		in[i] = float32(i%41-20) / 8
		if math.Abs(float64(in[i])) > 1 {
			beyond++
		}
	}
	source := func() flow.Block { return &flowtest.Source[float32]{Items: in} }
	unit := func() flow.Block { return &filter.FIR{Taps: filter.Taps{Real: []float64{1, 0}}} }
	for name, c := range map[string]struct {
		block string
		graph func() *flow.Graph
	}{
		"real": {"b1", func() *flow.Graph { return chainOf(source(), &arith.Convert{To: flow.I16}) }},
		"complex": {"b1", func() *flow.Graph {
			return chainOf(&flowtest.Source[complex64]{Items: flow.Cast[complex64](in)}, &arith.Convert{To: flow.CU8})
		}},
		"I and Q": {"b1", func() *flow.Graph {
			return chainOf(&flowtest.Source[float32]{Items: in, Frame: 2}, &arith.Convert{To: flow.CI8})
		}},
		"double": {"b2", func() *flow.Graph {
			return chainOf(source(), &arith.Convert{To: flow.F64}, &arith.Convert{To: flow.I32})
		}},
		"after a filter": {"b2", func() *flow.Graph { return chainOf(source(), unit(), &arith.Convert{To: flow.I8}) }},
		"before a filter": {"b1", func() *flow.Graph {
			return chainOf(source(), &arith.Convert{To: flow.I16}, &arith.Convert{To: flow.F32}, unit())
		}},
	} {
		t.Run(name, func(t *testing.T) { clips(t, c.block, beyond, c.graph) })
	}
	clips(t, "b2", 0, func() *flow.Graph { // full scale is not clipping
		return chainOf(&stream.SignalSource{Rate: 48e3, Frequency: 1e3}, &stream.Head{Items: 5000}, &arith.Convert{To: flow.CI16})
	})
	clips(t, "b1", beyond, func() *flow.Graph { return chainOf(source(), &opencl.Map{Expr: "x * 127", To: flow.I8}) })
}

// saturates compares with arithmetic that cannot overflow.
func saturates[T int8 | uint16 | int64](t *testing.T, least, most T) {
	a := append(flowtest.Noise[T](500, 1), least, least, most, most, 0, 1)
	b := append(flowtest.Noise[T](500, 2), least, most, most, 1, most, least)
	for i := range 250 {
		a[i], b[i] = a[i]/(most/100), b[i]/(most/3) // products that may fit
	}
	for _, c := range []struct {
		block func() flow.Block
		exact func(z, x, y *big.Int) *big.Int
	}{
		{func() flow.Block { return &arith.Add{} }, (*big.Int).Add},
		{func() flow.Block { return &arith.Subtract{} }, (*big.Int).Sub},
		{func() flow.Block { return &arith.Multiply{} }, (*big.Int).Mul},
	} {
		wide, want := func(x T) *big.Int { return big.NewInt(int64(x)) }, 0
		for i := range a {
			if z := c.exact(new(big.Int), wide(a[i]), wide(b[i])); z.Cmp(wide(least)) < 0 || z.Cmp(wide(most)) > 0 {
				want++
			}
		}
		clips(t, "b0", want, func() *flow.Graph {
			g := chainOf(c.block())
			g.Add("a", &flowtest.Source[T]{Items: a})
			g.Add("b", &flowtest.Source[T]{Items: b})
			g.Chain("a", "b0.a")
			g.Chain("b", "b0.b")
			return g
		})
	}
}

func TestIntegerArithmeticCountsClipping(t *testing.T) {
	saturates[int8](t, math.MinInt8, math.MaxInt8)
	saturates[uint16](t, 0, math.MaxUint16)
	saturates[int64](t, math.MinInt64, math.MaxInt64)
}

func TestSignalSourceCountsClipping(t *testing.T) {
	for _, device := range []string{"cpu", flowtest.Device(t)} {
		source := &stream.SignalSource{Wave: "square", Format: flow.I16, Rate: 8, Frequency: 1, Amplitude: 2}
		options := scheduler.Options{Device: device, Logger: slog.New(slog.DiscardHandler)}
		stats, err := scheduler.Run(t.Context(), chainOf(source, &stream.Head{Items: 100}), options)
		if got := stats.Blocks["b0"]; err != nil || got.Counters[flow.CountClipped] != got.ItemsOut || got.ItemsOut < 100 {
			t.Errorf("on %s: %+v, %v", device, got, err)
		}
	}
}
