package frames

import (
	"fmt"
	"math"

	"github.com/flowrun/flowrun/dsp/matrix"
	"github.com/flowrun/flowrun/dsp/signal"
	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/kernel"
)

// CorrelateRows correlates each frame circularly with each row of a table.
type CorrelateRows struct {
	stateless
	Table   [][]complex128 `param:"table,required,live" doc:"The codes or pulses, as samples. A row may be shorter than a frame."`
	Rows    int            `param:"rows" default:"1" min:"1" max:"67108864" doc:"Frames in a map. Each map gives one for each row of the table."`
	Average int            `param:"average" min:"0" max:"1048576" doc:"Unless 0, give the mean power over so many frames or maps, which is faster than power and integrate blocks after this one."`
}

// Setup transforms the table.
func (b *CorrelateRows) Setup(s *flow.Setup) error {
	const largestTransform, mostAveraged = 1 << 24, 1 << 28 // a device may have to hold all of those
	in, out := s.In[0], &s.Out[0]
	switch {
	case in.Type.Len() > largestTransform:
		return &flow.Error{Message: fmt.Sprintf("frames of %d elements are over the limit of %d", in.Type.Len(), largestTransform)}
	case len(b.Table) == 0 || len(b.Table) > flow.MaxVectorLength/in.Type.Len():
		return &flow.Error{Param: "table", Message: fmt.Sprintf("it takes 1 to %d rows for frames of %s", flow.MaxVectorLength/in.Type.Len(), in.Type)}
	case b.Average*b.Rows > mostAveraged/(len(b.Table)*in.Type.Len()):
		return &flow.Error{
			Param: "average", Message: fmt.Sprintf("the correlations of one mean are over the limit of %d elements", mostAveraged),
			Hint: "average fewer here, and the rest with an integrate block",
		}
	}
	for i, row := range b.Table {
		if len(row) > in.Type.Len() {
			return &flow.Error{
				Param: "table", Message: fmt.Sprintf("row %d has %d values, but the input is %s", i, len(row), in.Type),
				Hint: "gather at least as many items into a frame with stream_to_vector",
			}
		}
	}
	out.Type, out.Spacing, out.Across = flow.CF32.Vector(in.Type.Len()), 0, elements(in)
	if out.Across.Name == "time" {
		out.Across.Name = "delay"
	}
	if b.Rows > 1 {
		out.Along = rows(in, b.Rows)
	} else if len(b.Table) > 1 {
		out.Along = flow.Axis{Len: len(b.Table)}
	}
	s.Consume, s.Produce = b.Rows, b.Rows*len(b.Table)
	correlation := matrix.NewCorrelation(in.Type, b.Rows, b.Table)
	if b.Average == 0 {
		b.declare(s, correlation)
		return nil
	}
	out.Type, s.Consume = flow.F32.Vector(in.Type.Len()), b.Average*b.Rows
	b.declare(s, correlation.MeanPower(b.Average))
	return nil
}

// ShiftBank mixes each frame down by each multiple of Step within ±Span.
type ShiftBank struct {
	In  flow.Input
	Out flow.Out[complex64]

	Span float64 `param:"span,required" min:"0" unit:"Hz" doc:"The largest shift, each way."`
	Step float64 `param:"step,required" min:"1e-9" unit:"Hz" doc:"The distance between two shifts."`

	shifts *matrix.Shifts
}

// Setup makes an oscillator for each row.
func (b *ShiftBank) Setup(s *flow.Setup) error {
	const mostEachWay = 1 << 15
	in, out := s.In[0], &s.Out[0]
	rate, err := s.RequireRate("span")
	if err != nil {
		return err
	}
	eachWay := math.Floor(b.Span/b.Step + 1e-9)
	if eachWay > mostEachWay {
		return &flow.Error{
			Param: "step", Message: fmt.Sprintf("%g shifts each way are over the limit of %d", eachWay, mostEachWay),
			Hint: "use a larger step, or a smaller span",
		}
	}
	rate *= float64(in.Type.Len())
	if in.Across.Unit == "s" && math.Abs(in.Across.Step*rate-1) > 1e-9 { // the frames overlap, or have gaps
		rate = 1 / in.Across.Step
	}
	var steps []uint64
	for i := -eachWay; i <= eachWay; i++ {
		steps = append(steps, signal.PhaseStep(-i*b.Step, rate))
	}
	b.shifts = matrix.NewShifts(in.Type, steps)
	out.Type = flow.CF32.Vector(in.Type.Len())
	out.Along = flow.Axis{Len: len(steps), Name: "Doppler shift", Unit: "Hz", Start: -eachWay * b.Step, Step: b.Step}
	s.Produce, s.Cost, s.Parallel, s.Baseband = len(steps), b.shifts.Cost(), true, true
	return nil
}

// Work mixes on the host.
func (b *ShiftBank) Work(*flow.Env) error {
	b.shifts.Run(b.Out.Bytes(), b.In.Bytes(), b.In.Index())
	return nil
}

// WorkOn mixes a piece of the stream.
func (b *ShiftBank) WorkOn(p flow.Piece) uint64 {
	b.shifts.Run(p.Out, p.In[0], p.First)
	return 0
}

// OnDevice returns the same work.
func (b *ShiftBank) OnDevice() kernel.Stage { return b.shifts }
