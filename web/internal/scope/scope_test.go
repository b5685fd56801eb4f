package scope

import (
	"encoding/json"
	"math"
	"reflect"
	"testing"

	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/scheduler"
)

func TestFramesOfEveryKindOfItem(t *testing.T) {
	nan, inf := float32(math.NaN()), float32(math.Inf(1))
	for _, c := range []struct {
		kind string
		item flow.Type
		data []byte
		want [][]float32
	}{
		{Time, flow.U8, []byte{0, 1, 255}, [][]float32{{0, 1, 255}}},
		{Time, flow.U32, flow.Cast[byte]([]uint32{0, 7}), [][]float32{{0, 7}}},
		{Time, flow.I16.Vector(2), flow.Cast[byte]([]int16{1, -2, 3, -4}), [][]float32{{1, 3}, {-2, -4}}},
		{Time, flow.CU8, []byte{255, 0}, [][]float32{{1}, {-1}}},
		{Time, flow.F32, flow.Cast[byte]([]float32{nan, inf}), [][]float32{{0, math.MaxFloat32}}},
		{Spectrum, flow.F32, flow.Cast[byte]([]float32{nan, inf}), [][]float32{{floor, floor}}},
		{Spectrum, flow.I8.Vector(9), []byte{1, 2, 3, 4, 5, 6, 7, 8, 9}, [][]float32{{1, 2, 3, 4, 5, 6, 7, 8, 9}}},
		{Spectrum, flow.CF32.Vector(9), flow.Cast[byte]([]complex64{6 + 8i, 1, 1, 1, 1, 1, 1, 1, 0}), [][]float32{{20, 0, 0, 0, 0, 0, 0, 0, floor}}},
	} {
		f := new(reducer).frame(View{c.kind, 16}, scheduler.Snapshot{Stream: flow.Stream{Type: c.item}, Bytes: c.data}, nil)
		if _, err := json.Marshal(f); err != nil || !reflect.DeepEqual(f.Traces, c.want) {
			t.Errorf("%s of %s is %v (%v), want %v", c.kind, c.item, f.Traces, err, c.want)
		}
	}
}

func TestASpectrumLiesAboutTheCentreFrequency(t *testing.T) {
	for _, size := range []int{16, 17} {
		x := make([]complex64, size)
		for i := range x {
			sin, cos := math.Sincos(2 * math.Pi * -3 * float64(i) / float64(size))
			x[i] = complex64(complex(cos/10, sin/10))
		}
		stream := flow.Stream{Type: flow.CF32, Rate: 10 * float64(size), Frequency: 1000}
		f := new(reducer).frame(View{Spectrum, size}, scheduler.Snapshot{Stream: stream, Bytes: flow.Cast[byte](x)}, nil)
		if level := f.Traces[0][int((970-f.Start)/f.Step)]; level != -20 {
			t.Errorf("%d bins have %g dB at 970 Hz", size, level)
		}
	}
}
