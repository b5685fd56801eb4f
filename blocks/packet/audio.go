package packet

import (
	"github.com/flowrun/flowrun/dsp/simd"
	"github.com/flowrun/flowrun/flow"
)

const fmAudioDoc = `Gives an FM channel's audio, from IQ or from audio that is already demodulated.

For IQ, y[n] = arg(x[n]·conj(x[n−1])), as from fm_demod. For audio, y is the real part, or the imaginary part where that is more than twice as loud. IQ fills the complex plane, while audio, in one channel or the same in two, lies near a line through 0: auto tells them apart by the last 20 ms. Takes cf32 and gives f32.

    {type: fm_audio}`

// FMAudio lets one receiver take IQ and demodulated audio alike.
type FMAudio struct {
	In  flow.In[complex64]
	Out flow.Out[float32]

	Signal string `param:"signal,live" default:"auto" choices:"auto|iq|audio" doc:"What the input is. State audio for two channels that differ and are about as loud."`

	weight           float64 // of the newest item in a mean
	re, im           float64 // means
	rere, imim, reim float64 // covariances
}

// Setup sizes the means for the rate.
func (f *FMAudio) Setup(s *flow.Setup) error {
	f.weight = 1 / max(0.02*s.In[0].Rate, 500)
	s.History, s.Cost = 1, 8
	s.Out[0].Frequency = 0
	return nil
}

// Work demodulates every item, and then puts back those that were audio.
func (f *FMAudio) Work(*flow.Env) error {
	in, out := f.In.Items(), f.Out.Items()
	simd.Discriminate(out, in, 1)
	if f.Signal == "iq" {
		return nil
	}
	audio := f.Signal == "audio"
	for n, x := range in[1:] {
		re, im := tame(real(x))-f.re, tame(imag(x))-f.im
		f.re, f.im = f.re+f.weight*re, f.im+f.weight*im
		f.rere += f.weight * (re*re - f.rere)
		f.imim += f.weight * (im*im - f.imim)
		f.reim += f.weight * (re*im - f.reim)
		switch {
		case !audio && !f.nearLine():
		case f.imim > 4*f.rere:
			out[n] = imag(x)
		default:
			out[n] = real(x)
		}
	}
	return nil
}

// nearLine reports whether the recent items are audio: on any line, or near
// one through 0. FM of a small deviation lies near a line too, but far from 0.
func (f *FMAudio) nearLine() bool {
	// A determinant over the variance squared is about the power across the line over that along
	// it. It is 0.25 for noise and no less for FM, and near for a channel 6.5 dB below the other.
	const on, near = 1e-5, 0.15
	variance := f.rere + f.imim
	aboutMean := f.rere*f.imim - f.reim*f.reim
	aboutZero := aboutMean + f.re*f.re*f.imim + f.im*f.im*f.rere - 2*f.re*f.im*f.reim
	return aboutMean <= on*variance*variance || aboutZero <= near*variance*variance
}
