package pulse

import (
	"math/cmplx"
	"testing"

	"github.com/flowrun/flowrun/blocks/arith"
	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/flow/flowtest"
	"github.com/flowrun/flowrun/scheduler"
)

const size = 200

var sent = flowtest.Noise[complex64](31, 1)

// correlate is the definition, in float64 and with no transform.
func correlate(x []complex64, gain float64) (powers []float32) {
	for n := range x {
		var sum complex128
		for j, p := range sent {
			sum += complex128(x[n/size*size+(n+j)%size]) * cmplx.Conj(complex128(p))
		}
		powers = append(powers, float32(gain*(real(sum)*real(sum)+imag(sum)*imag(sum))))
	}
	return powers
}

func TestCompress(t *testing.T) {
	x := flowtest.Noise[complex64](9*size, 2)
	flowtest.Check(t, flowtest.Case[complex64, float32]{
		New: func() flow.Block { return &Compress{Pulse: sent, Size: size} },
		In:  [][]complex64{x}, Want: [][]float32{correlate(x, 1)}, Tolerance: 1e-5,
	})
}

func TestCompressFusesWithItsNeighbours(t *testing.T) {
	x, sink := flowtest.Noise[complex64](9*size, 3), &flowtest.Sink[float32]{}
	var g flow.Graph
	g.Add("in", &flowtest.Source[complex64]{Items: x})
	g.Add("before", &arith.MultiplyConst{Value: 2i})
	g.Add("compress", &Compress{Pulse: sent, Size: size})
	g.Add("after", &arith.MultiplyConst{Value: 3})
	g.Add("out", sink)
	g.Chain("in", "before", "compress", "after", "out")
	run, err := scheduler.Start(t.Context(), &g, scheduler.Options{Device: flowtest.Device(t)})
	if err == nil {
		err = run.Wait()
	}
	if err != nil {
		t.Fatal(err)
	}
	if fused := run.Plan().Blocks[2].Fused; len(fused) != 3 {
		t.Errorf("only %v are fused", fused)
	}
	if err := flowtest.Compare(sink.Items, correlate(x, 4*3), 1e-5); err != nil {
		t.Error(err)
	}
}
