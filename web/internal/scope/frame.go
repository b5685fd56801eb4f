package scope

import (
	"fmt"
	"math"
	"time"

	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/internal/block/params"
	"github.com/flowrun/flowrun/internal/traces"
)

const (
	floor       = -200.0 // in decibels
	longestText = 120    // characters of a label's value
)

// Frame holds traces whose value i lies at Start + i·Step.
type Frame struct {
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
	Text  string `json:"text"`
}

// frameOf gives traces their axes.
func frameOf(view traces.View, taken traces.Taken) Frame {
	s, spectrum := taken.Stream, view.Kind == traces.Spectrum
	f := Frame{Index: taken.Index, Type: s.Type.String(), Rate: s.Rate, Step: 1, XUnit: "items", Traces: taken.Traces, Labels: []label{}}
	switch {
	case traces.Whole(s.Type):
		if f.Step, f.XUnit = float64(traces.Group(s.Type)), "elements"; spectrum && s.Type.IsComplex() {
			f.YUnit = "dB"
		}
	case spectrum:
		f.bins(s)
	case s.Rate > 0:
		f.Step, f.XUnit = 1/s.Rate, "s"
	}
	if f.YUnit != "" {
		for i, power := range f.Traces[0] {
			f.Traces[0][i] = decibels(float64(power))
		}
	}
	for _, l := range taken.Labels[:min(len(taken.Labels), mostLabels)] {
		f.Labels = append(f.Labels, label{l.Index, l.Key, fmt.Sprintf("%.*s", longestText, labelText(l))})
	}
	return f
}

func (f *Frame) bins(s flow.Stream) {
	size := len(f.Traces[0])
	if !s.Type.IsComplex() {
		size = max(1, 2*(size-1))
	}
	f.Step, f.XUnit, f.YUnit = 1/float64(size), "cycles/item", "dBFS"
	if s.Rate > 0 {
		f.Step, f.XUnit = s.Rate/float64(size), "Hz"
	}
	if s.Type.IsComplex() {
		if f.Start = -float64(size/2) * f.Step; s.Rate > 0 {
			f.Start += s.Frequency
		}
	}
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

func decibels(power float64) float32 {
	if level := 10 * math.Log10(power); level > floor {
		return float32(math.Round(10*min(level, -2*floor)) / 10)
	}
	return floor
}
