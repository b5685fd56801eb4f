package radio

import (
	_ "embed"
	"fmt"
	"slices"

	"github.com/flowrun/flowrun/blocks/filter"
	"github.com/flowrun/flowrun/dsp/fir"
	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/internal/folding"
	"github.com/flowrun/flowrun/kernel/program"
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

	convolution convolution
}

func sidebandTaps(s *flow.Setup, sideband string, low, high, gain float64) (re, im []float64, _ error) {
	rate, err := rateFor(s, "high")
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
	if re, im, err = (filter.Taps{ComplexBandpass: band, Transition: low, Gain: gain}).At(rate); err != nil {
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
	return m.convolution.setup(s, re, im)
}

// Work filters on the host.
func (m *SSBMod) Work(*flow.Env) error {
	m.convolution.run(m.Out.Items(), m.In.Items())
	return nil
}

// Build makes the kernel.
func (m *SSBMod) Build(target *flow.Target) (flow.Launcher, error) {
	return m.convolution.device.Build(target)
}

const ssbDemodDoc = `Demodulates single sideband.

y is the real part of what lies from low to high on one side of the centre, which undoes ssb_mod. The other sideband is at least 60 dB down. Takes cf32 and gives f32, or frames of them with a channel in each element. Relative RMS error under 1e-5.

    {type: ssb_demod, sideband: upper, high: 2.7k}`

//go:embed ssb.cl
var ssbSource string

// SSBDemod demodulates single sideband.
type SSBDemod struct {
	In  flow.In[complex64]
	Out flow.Out[float32]

	Sideband string  `param:"sideband,live" default:"upper" choices:"upper|lower" doc:"The side of the centre that carries the audio."`
	Low      float64 `param:"low,live" default:"200" unit:"Hz" min:"1" doc:"The audio's lower edge, where it is 6 dB down. It is also the width of each edge."`
	High     float64 `param:"high,live" default:"3000" unit:"Hz" min:"1" doc:"The audio's upper edge."`

	channels int
	taps     []complex64 // as ssb.cl takes them
	filter   *fir.Filter

	channel []complex64
	audio   []float32
	scratch fir.Scratch
}

// Setup designs the filter. The real part of a complex filter is a real one
// that decimates the stream of parts by 2, which is half the work.
func (d *SSBDemod) Setup(s *flow.Setup) error {
	re, im, err := sidebandTaps(s, d.Sideband, d.Low, d.High, 1)
	if err != nil {
		return err
	}
	var parts []float64
	d.taps = make([]complex64, len(re))
	for j := range re {
		parts, d.taps[len(re)-1-j] = append(parts, -im[j], re[j]), complex(float32(re[j]), float32(-im[j]))
	}
	d.filter, d.channels = fir.New(fir.Spec{Re: parts, Up: 1, Down: 2}), takeFrames(s)
	s.History, s.Cost = len(re)-1, (d.filter.Cost()+2)*float64(d.channels)
	s.Delay, s.Baseband = float64(len(re)-1)/2, true
	folding.Offer(s, folding.After)
	return nil
}

// Work filters each channel on the host.
func (d *SSBDemod) Work(*flow.Env) error {
	dst, src, n := d.Out.Items(), d.In.Items(), d.In.Len()
	window := len(d.taps) - 1 + n
	// The last step ends one float past the window, which no tap reaches.
	d.channel, d.audio = slices.Grow(d.channel[:0], window+1)[:window+1], slices.Grow(d.audio[:0], n)[:n]
	d.channel[window] = 0
	for c := range d.channels {
		for i := range window {
			d.channel[i] = src[i*d.channels+c]
		}
		d.filter.Run(d.audio, flow.Cast[float32](d.channel)[:2*window+1], &d.scratch)
		for i, y := range d.audio {
			dst[i*d.channels+c] = y
		}
	}
	return nil
}

// Build makes the kernel.
func (d *SSBDemod) Build(target *flow.Target) (flow.Launcher, error) {
	table, err := target.Device.NewBufferOf(flow.Cast[byte](d.taps))
	if err != nil {
		return nil, err
	}
	l := launcher{in: flow.CF32.Vector(d.channels), out: flow.F32.Vector(d.channels), history: len(d.taps) - 1, table: table}
	return l.build(target, ssbSource, "", "ssb_demod", func(args *program.Args) {
		args.Mem(table.Mem)
		program.Value(args, uint32(len(d.taps)))
	})
}
