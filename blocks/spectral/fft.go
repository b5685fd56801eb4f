package spectral

import (
	"slices"

	"github.com/flowrun/flowrun/flow"
)

// FFT transforms each frame, as numpy.fft.fft and ifft do.
type FFT struct {
	In  flow.Input
	Out flow.Out[complex64]

	Size    int     `param:"size" min:"0" max:"16777216" doc:"Elements in a frame; needed unless the input is frames already."`
	Window  string  `param:"window,live" default:"none" doc:"Weights for each input frame: none, hann, hamming, blackman, blackman_harris, nuttall, flattop, bartlett or kaiser."`
	Beta    float64 `param:"beta,live" default:"8.6" min:"0" max:"700" doc:"Shape of the kaiser window; 0 stands for the default."`
	Shift   bool    `param:"shift" default:"false" doc:"Frequency 0 is in the middle of the frame: of the output, or with inverse, of the input."`
	Inverse bool    `param:"inverse" default:"false" doc:"Transform from frequency to time, and divide by the size."`

	framer
}

// Setup declares a step of one frame.
func (f *FFT) Setup(s *flow.Setup) error {
	in := s.In[0].Type
	size, err := frameSize(f.Size, in)
	if err != nil {
		return err
	}
	w, err := makeWindow(f.Window, size, f.Beta)
	if err != nil {
		return err
	}
	a := analysis{size: size, hop: size, turns: 1, inverse: f.Inverse, real: !in.IsComplex()}
	if f.Inverse {
		a.taps = scaled(w, 1/float64(size))
	} else if slices.Min(w) != 1 {
		a.taps = scaled(w, 1)
	}
	if f.Shift && f.Inverse {
		a.rotateIn = size / 2
	} else if f.Shift {
		a.rotateOut = size / 2
	}
	s.Consume = size / in.Len()
	f.declare(s, a)
	return nil
}

// Work transforms the frames on the host.
func (f *FFT) Work(env *flow.Env) error { return f.work(env, &f.In, &f.Out) }

// Build prepares the transform on a device.
func (f *FFT) Build(target *flow.Target) (flow.Launcher, error) {
	return f.build(target, limitsOf(target.Device))
}
