package filter

import (
	"github.com/flowrun/flowrun/dsp/design"
	"github.com/flowrun/flowrun/dsp/fir"
	"github.com/flowrun/flowrun/flow"
)

const firDoc = `Filters by a list of taps or a design, and may decimate or interpolate.

y[k] = Σ h[j]·x[kD − j] from zero state, which gives ceil(N/D) items. With interpolate, L − 1 zeros first follow each item; a design is then made for L times the rate, with L times the gain, while a list is used as it is. A design whose pass band the decimation would fold is refused. Takes f32 or cf32, and gives cf32 if the items or the taps are complex. A NaN reaches only the outputs whose taps cover it. Relative RMS error under 1e-5.

    {type: fir, taps: {lowpass: 100k, transition: 20k}, decimate: 10}`

// FIR filters by a list of taps or a design, and may decimate or interpolate.
type FIR struct {
	In  flow.Input  `doc:"f32 or cf32."`
	Out flow.Output `doc:"cf32 if the items or the taps are complex, and otherwise f32."`

	Taps        Taps `param:"taps,required,live" doc:"A list of real or complex taps, or a design such as {lowpass: 100k, transition: 20k}."`
	Decimate    int  `param:"decimate,live" default:"1" min:"1" max:"16777216" doc:"Keep one output in this many."`
	Interpolate int  `param:"interpolate" default:"1" min:"1" max:"65536" doc:"Raise the rate by this factor before filtering."`

	convolver convolver
}

// Setup makes the taps for the input's rate.
func (f *FIR) Setup(s *flow.Setup) error {
	spec, err := specOf(f.Taps, s.In[0].Rate, f.Interpolate, f.Decimate)
	if err != nil {
		return err
	}
	centre, err := f.Taps.Decimated(s.In[0].Rate*float64(f.Interpolate), f.Decimate)
	if err != nil {
		return err
	}
	s.Out[0].Frequency += centre
	return f.convolver.setup(s, spec)
}

// specOf gives a design the gain that makes up for the inserted zeros.
func specOf(taps Taps, rate float64, up, down int) (fir.Spec, error) {
	re, im, err := taps.At(rate * float64(up))
	if taps.IsDesign() {
		re, im = design.Scale(re, float64(up)), design.Scale(im, float64(up))
	}
	return fir.Spec{Re: re, Im: im, Up: up, Down: down}, err
}

// Work filters on the host.
func (f *FIR) Work(env *flow.Env) error { return f.convolver.work(env, &f.In, &f.Out) }

// Build makes the kernel.
func (f *FIR) Build(target *flow.Target) (flow.Launcher, error) { return f.convolver.build(target) }
