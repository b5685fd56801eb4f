package scope

import (
	"reflect"
	"testing"

	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/internal/traces"
)

func TestAxes(t *testing.T) {
	for _, c := range []struct {
		kind   string
		stream flow.Stream
		want   Frame
	}{
		{traces.Spectrum, flow.Stream{Type: flow.CF32, Rate: 40, Frequency: 1000}, Frame{Start: 980, Step: 10, XUnit: "Hz", YUnit: "dBFS"}},
		{traces.Spectrum, flow.Stream{Type: flow.CU8, Frequency: 1000}, Frame{Start: -0.5, Step: 0.25, XUnit: "cycles/item", YUnit: "dBFS"}},
		{traces.Spectrum, flow.Stream{Type: flow.I16.Vector(2), Rate: 60, Frequency: 1000}, Frame{Step: 10, XUnit: "Hz", YUnit: "dBFS"}},
		{traces.Spectrum, flow.Stream{Type: flow.CF32.Vector(40000)}, Frame{Step: 3, XUnit: "elements", YUnit: "dB"}},
		{traces.Spectrum, flow.Stream{Type: flow.F32.Vector(9), Rate: 5}, Frame{Step: 1, XUnit: "elements"}},
		{traces.Time, flow.Stream{Type: flow.F32, Rate: 4}, Frame{Step: 0.25, XUnit: "s"}},
		{traces.Time, flow.Stream{Type: flow.U8}, Frame{Step: 1, XUnit: "items"}},
	} {
		want := c.want
		want.Type, want.Rate, want.Labels, want.Traces = c.stream.Type.String(), c.stream.Rate, []label{}, [][]float32{{0, 0.01, 1, 100}}
		got := frameOf(traces.View{Kind: c.kind}, traces.Taken{Stream: c.stream, Traces: [][]float32{{0, 0.01, 1, 100}}})
		if want.YUnit != "" {
			want.Traces[0] = []float32{floor, -20, 0, 20}
		}
		if !reflect.DeepEqual(got, want) {
			t.Errorf("got %+v, want %+v", got, want)
		}
	}
}
