package scope

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/internal/convert"
	"github.com/flowrun/flowrun/internal/fft"
	"github.com/flowrun/flowrun/internal/params"
	"github.com/flowrun/flowrun/internal/window"
	"github.com/flowrun/flowrun/scheduler"
)

// The kinds of view, and the bounds of a view's size.
const (
	Spectrum  = "spectrum"
	Time      = "time"
	LeastSize = 16
	MostSize  = 16384
)

const (
	mostAverages = 4
	mostChannels = 8 // a longer vector is drawn as it is
	floor        = -200.0
	longestWait  = 0.5 // seconds for a frame's items
	longestValue = 120 // characters of a label's
)

// View is what a watcher wants: Size bins or items.
type View struct {
	Kind string
	Size int
}

// items is how many a frame is made of.
func (v View) items(s flow.Stream) int {
	switch {
	case s.Type.Len() > mostChannels:
		return 1
	case s.Rate == 0:
		return v.Size
	case v.Kind == Spectrum && s.Rate/framesPerSecond >= float64(v.Size):
		return v.Size * int(min(mostAverages, s.Rate/framesPerSecond/float64(v.Size)))
	}
	return int(max(2, min(float64(v.Size), s.Rate*longestWait)))
}

// frame holds traces whose value i lies at Start + i·Step.
type frame struct {
	Index  uint64      `json:"index"`
	Type   string      `json:"type"`
	Rate   float64     `json:"rate"`
	Start  float64     `json:"start"`
	Step   float64     `json:"step"`
	XUnit  string      `json:"x_unit"`
	YUnit  string      `json:"y_unit"`
	Traces [][]float32 `json:"traces"`
	Labels []label     `json:"labels"`
}

type label struct {
	Index uint64 `json:"index"`
	Key   string `json:"key"`
	Value string `json:"value"`
}

// reducer keeps the transform of the last size.
type reducer struct {
	plan          *fft.Plan
	taper         []float32 // sums to 1
	work, scratch []complex64
}

// frame reduces a snapshot. passed are the labels since the frame before.
func (r *reducer) frame(v View, taken scheduler.Snapshot, passed []flow.Label) frame {
	s := taken.Stream
	items := min(v.items(s), len(taken.Bytes)/s.Type.Size())
	data := taken.Bytes[:items*s.Type.Size()]
	f := frame{Index: taken.Index, Type: s.Type.String(), Rate: s.Rate, Step: 1, XUnit: "items", Labels: []label{}}
	switch {
	case s.Type.Len() > mostChannels:
		f.vector(v, s.Type, data)
	case v.Kind == Time:
		if f.Traces = parts(s.Type, data); s.Rate > 0 {
			f.Step, f.XUnit = 1/s.Rate, "s"
		}
	default:
		r.spectrum(&f, s, data, min(v.Size, items))
	}
	if v.Kind == Time {
		passed = slices.DeleteFunc(slices.Clone(taken.Labels), func(l flow.Label) bool { return l.Index >= taken.Index+uint64(items) })
	}
	for _, l := range passed[:min(len(passed), mostLabels)] {
		f.Labels = append(f.Labels, label{l.Index, l.Key, fmt.Sprintf("%.*s", longestValue, labelText(l))})
	}
	return f
}

func labelText(l flow.Label) string {
	switch v := l.Value.(type) {
	case nil:
		return ""
	case float64:
		if l.Key == flow.LabelFrequency || l.Key == flow.LabelRate {
			return params.Format(v)
		}
	case time.Time:
		return v.Format(time.RFC3339Nano)
	case map[string]any:
		if l.Key == flow.LabelParam {
			return fmt.Sprintf("%v.%v = %v", v["block"], v["param"], v["value"])
		}
	}
	return fmt.Sprint(l.Value)
}

// spectrum averages the power of the first channel's frames. A tone of
// amplitude 1 reads 0 dB, whether it is real or complex.
func (r *reducer) spectrum(f *frame, s flow.Stream, data []byte, size int) {
	if r.plan == nil || r.plan.Size() != size {
		r.prepare(size)
	}
	channels := s.Type.Len()
	x := make([]complex64, len(data)/s.Type.Elem().Size())
	toComplex, _ := convert.Host(flow.CF32, s.Type.Elem())
	toComplex(flow.Cast[byte](x), data)
	power, frames := make([]float64, size), len(x)/channels/size
	for m := range frames {
		for i, w := range r.taper {
			c := x[(m*size+i)*channels]
			r.work[i] = complex(real(c)*w, imag(c)*w)
		}
		r.plan.Forward(r.work, r.work, r.scratch)
		for k, c := range r.work {
			re, im := float64(real(c)), float64(imag(c))
			power[k] += (re*re + im*im) / float64(frames)
		}
	}
	f.Step, f.XUnit, f.YUnit = 1/float64(size), "cycles/item", "dBFS"
	if s.Rate > 0 {
		f.Step, f.XUnit = s.Rate/float64(size), "Hz"
	}
	if s.Type.IsComplex() {
		power, f.Start = slices.Concat(power[size-size/2:], power[:size-size/2]), -float64(size/2)*f.Step
		if s.Rate > 0 {
			f.Start += s.Frequency
		}
	} else {
		power = power[:size/2+1]
		for k := 1; k < (size+1)/2; k++ {
			power[k] *= 4 // half of a real tone's amplitude is at the negative frequency
		}
	}
	trace := make([]float32, len(power))
	for k, p := range power {
		trace[k] = decibels(p)
	}
	f.Traces = [][]float32{trace}
}

func (r *reducer) prepare(size int) {
	points, _ := window.Make("blackman_harris", size, false, 0) // the name is known
	sum := 0.0
	for _, w := range points {
		sum += w
	}
	r.plan, r.work, r.taper = fft.New(size), fft.NewBuffer(size), make([]float32, size)
	r.scratch = r.plan.NewScratch()
	for i, w := range points {
		r.taper[i] = float32(w / sum)
	}
}

func decibels(power float64) float32 {
	if level := 10 * math.Log10(power); level > floor {
		return float32(math.Round(10*min(level, -2*floor)) / 10)
	}
	return floor
}

// vector shows an item's elements, which are often a spectrum already. Where
// there are too many, the highest of each group stands for it.
func (f *frame) vector(v View, t flow.Type, data []byte) {
	f.Traces, f.XUnit = parts(t.Elem(), data), "elements"
	if v.Kind == Spectrum && t.IsComplex() {
		for i, re := range f.Traces[0] {
			f.Traces[0][i] = decibels(math.Pow(math.Hypot(float64(re), float64(f.Traces[1][i])), 2))
		}
		f.Traces, f.YUnit = f.Traces[:1], "dB"
	}
	group := (t.Len() + MostSize - 1) / MostSize
	f.Step = float64(group)
	for i, trace := range f.Traces {
		f.Traces[i] = nil
		for values := range slices.Chunk(trace, group) {
			f.Traces[i] = append(f.Traces[i], slices.Max(values))
		}
	}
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
		if scale = math.Ldexp(1, 8*t.Elem().Size()-1); slices.Contains([]flow.Type{flow.U8, flow.U16, flow.U32, flow.U64}, t.Elem()) {
			offset = scale
		}
	}
	traces := make([][]float32, min(2, stride))
	for part := range traces {
		traces[part] = make([]float32, len(x)/stride)
		for i := range traces[part] {
			if value := x[i*stride+part]*scale + offset; !math.IsNaN(value) {
				traces[part][i] = float32(max(-math.MaxFloat32, min(math.MaxFloat32, value)))
			}
		}
	}
	return traces
}
