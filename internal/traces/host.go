package traces

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/flowrun/flowrun/dsp/convert"
	"github.com/flowrun/flowrun/dsp/fft"
	"github.com/flowrun/flowrun/dsp/window"
	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/scheduler"
)

// onHost takes whatever has come: the stream may have changed, or ended.
func (t *Taker) onHost(view View, snapshot scheduler.Snapshot) [][]float32 {
	item := snapshot.Stream.Type
	s := shapeOf(view, snapshot.Stream).within(len(snapshot.Bytes) / item.Size())
	data := snapshot.Bytes[:s.items()*item.Size()]
	switch {
	case Whole(item):
		return s.peaks(data)
	case s.spectrum:
		return [][]float32{s.meanPowers(t.transform(s.size), data)}
	}
	return parts(item, data)
}

// transform returns the transform of a size, whose window sums to 1.
func (t *Taker) transform(size int) *fft.Transform {
	if known, ok := t.transforms.Load(size); ok {
		return known.(*fft.Transform)
	}
	taper, _ := window.Make(windowName, size, false, 0) // the name is known
	weights, sum := make([]float32, size), floats.Sum(taper)
	for i, w := range taper {
		weights[i] = float32(w / sum)
	}
	transform := fft.NewTransform(fft.Spec{Size: size, Weights: weights})
	t.transforms.Store(size, transform)
	return transform
}

// meanPowers averages the powers of the first channel's segments.
func (s shape) meanPowers(transform *fft.Transform, data []byte) []float32 {
	x := make([]complex64, s.items()*s.item.Len())
	toComplex, _ := convert.Host(flow.CF32, s.item.Elem())
	toComplex(flow.Cast[byte](x), data)
	for i := range s.items() {
		x[i] = x[i*s.item.Len()]
	}
	frames, power := fft.NewBuffer(s.items()), make([]float32, s.size)
	transform.Run(frames, flow.Cast[float32](x), 0)
	for i, c := range frames {
		power[i%s.size] += (real(c)*real(c) + imag(c)*imag(c)) / float32(s.segments)
	}
	if s.item.IsComplex() {
		return slices.Concat(power[s.size/2:], power[:s.size/2])
	}
	for k := 1; k < s.size/2; k++ {
		power[k] *= 4 // half of a real tone's amplitude is at the negative frequency
	}
	return power[:s.points()]
}

// peaks gives the highest of each group of one item's elements.
func (s shape) peaks(data []byte) [][]float32 {
	traces := parts(s.item.Elem(), data)
	if s.powers() {
		for i, im := range traces[1] {
			traces[0][i] = traces[0][i]*traces[0][i] + im*im
		}
		traces = traces[:1]
	}
	for i, trace := range traces {
		traces[i] = nil
		for group := range slices.Chunk(trace, Group(s.item)) {
			traces[i] = append(traces[i], slices.Max(group))
		}
	}
	return traces
}

// parts gives the real and imaginary parts of the first channel, or the first
// two real channels. Real integers are often bits or counts, so they keep their values.
func parts(t flow.Type, data []byte) [][]float32 {
	wide, stride := flow.F64, t.Len()
	if t.IsComplex() {
		wide, stride = flow.CF64, 2*stride
	}
	x := make([]float64, len(data)/t.Part().Size())
	widen, _ := convert.Host(wide, t.Elem())
	widen(flow.Cast[byte](x), data)
	scale, offset := 1.0, 0.0
	if !t.IsFloat() && !t.IsComplex() {
		scale = math.Ldexp(1, 8*t.Elem().Size()-1)
		if slices.Contains([]flow.Type{flow.U8, flow.U16, flow.U32, flow.U64}, t.Elem()) {
			offset = scale
		}
	}
	traces := make([][]float32, min(2, stride))
	for part := range traces {
		traces[part] = make([]float32, len(x)/stride)
		for i := range traces[part] {
			traces[part][i] = float32(x[i*stride+part]*scale + offset)
		}
	}
	return traces
}
