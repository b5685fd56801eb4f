package radio

import (
	"fmt"
	"slices"

	"github.com/flowrun/flowrun/dsp/design"
	"github.com/flowrun/flowrun/dsp/fir"
	"github.com/flowrun/flowrun/dsp/simd"
	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/kernel"
)

const ssbModDoc = `Modulates single sideband.

A filter keeps the audio from low to high on one side of the centre, so that a cosine becomes e^(iωn), or e^(−iωn) for the lower sideband. The other sideband is at least 60 dB down. Takes f32 and gives cf32. Relative RMS error under 1e-5.

    {type: ssb_mod, sideband: lower}`

// SSBMod modulates single sideband.
type SSBMod struct {
	In  flow.In[float32]
	Out flow.Out[complex64]

	Sideband string  `param:"sideband,live" default:"upper" choices:"upper|lower" doc:"The side of the centre that carries the audio."`
	Low      float64 `param:"low,live" default:"200" unit:"Hz" min:"1" doc:"The audio's lower edge, where it is 6 dB down. It is also the width of each edge."`
	High     float64 `param:"high,live" default:"3000" unit:"Hz" min:"1" doc:"The audio's upper edge."`

	filter *fir.Filter
}

func sidebandTaps(s *flow.Setup, sideband string, low, high, gain float64) (re, im []float64, _ error) {
	rate, err := s.RequireRate("high")
	if err != nil {
		return nil, nil, err
	}
	if !(low < high && high+low/2 <= rate/2) {
		return nil, nil, &flow.Error{
			Param: "high", Message: fmt.Sprintf("audio from %g to %g Hz does not fit a rate of %g", low, high, rate),
			Hint: "keep high above low, and high + low/2 within half the rate",
		}
	}
	band := [2]float64{low, high}
	if sideband == "lower" {
		band = [2]float64{-high, -low}
	}
	if re, im, err = (design.Taps{ComplexBandpass: band, Transition: low, Gain: gain}).At(rate); err != nil {
		return nil, nil, &flow.Error{Param: "low", Message: fmt.Sprintf("an edge of %g Hz is too sharp for a rate of %g", low, rate), Hint: "resample to an audio rate first", Err: err}
	}
	return re, im, nil
}

// Setup designs the filter.
func (m *SSBMod) Setup(s *flow.Setup) error {
	re, im, err := sidebandTaps(s, m.Sideband, m.Low, m.High, 2) // a cosine has half its amplitude on each side
	if err != nil {
		return err
	}
	m.filter = fir.New(fir.Spec{Re: re, Im: im})
	return m.filter.Declare(s)
}

// Work filters on the host.
func (m *SSBMod) Work(env *flow.Env) error { return m.filter.Work(env, &m.Out.Output, &m.In.Input) }

// OnDevice returns the filter.
func (m *SSBMod) OnDevice() kernel.Stage { return m.filter }

const ssbDemodDoc = `Demodulates single sideband.

y is the real part of what lies from low to high on one side of the centre, which undoes ssb_mod. The other sideband is at least 60 dB down. Takes cf32 and gives f32, or frames of them with a channel in each element. Relative RMS error under 1e-5.

    {type: ssb_demod, sideband: upper, high: 2.7k}`

// SSBDemod demodulates single sideband.
type SSBDemod struct {
	In  flow.In[complex64]
	Out flow.Out[float32]

	Sideband string  `param:"sideband,live" default:"upper" choices:"upper|lower" doc:"The side of the centre that carries the audio."`
	Low      float64 `param:"low,live" default:"200" unit:"Hz" min:"1" doc:"The audio's lower edge, where it is 6 dB down. It is also the width of each edge."`
	High     float64 `param:"high,live" default:"3000" unit:"Hz" min:"1" doc:"The audio's upper edge."`

	filter   *fir.Filter
	filtered []complex64
}

// Setup designs the filter.
func (d *SSBDemod) Setup(s *flow.Setup) error {
	re, im, err := sidebandTaps(s, d.Sideband, d.Low, d.High, 1)
	if err != nil {
		return err
	}
	channels := takeFrames(s)
	d.filter = fir.New(fir.Spec{Re: re, Im: im, Complex: true, Channels: channels})
	err = d.filter.Declare(s)
	s.Out[0].Type, s.Parallel = flow.F32.Vector(channels), false
	return err
}

// Work filters each channel on the host.
func (d *SSBDemod) Work(*flow.Env) error {
	dst := d.Out.Items()
	d.filtered = slices.Grow(d.filtered[:0], len(dst))[:len(dst)]
	d.filter.Run(flow.Cast[float32](d.filtered), flow.Cast[float32](d.In.Bytes()))
	simd.Real(dst, d.filtered)
	return nil
}

// OnDevice returns the filter's real part.
func (d *SSBDemod) OnDevice() kernel.Stage {
	return kernel.Chain{d.filter, kernel.Formula{Code: "y = x.x;"}}
}
