package radio

import (
	"math"

	"github.com/flowrun/flowrun/dsp/simd"
	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/internal/fuse"
)

const noiseDoc = `Adds white Gaussian noise.

y = x + w, where the mean of |w|² is rms². The noise depends only on seed and the element's place, so a run repeats, and devices agree to a relative RMS error under 1e-5. Two blocks are independent unless they are given one seed. Takes f32 or cf32, or frames of them.

    {type: noise, rms: 0.1, seed: 7}`

// Noise adds white Gaussian noise.
type Noise struct {
	In  flow.Input  `doc:"f32 or cf32, or frames of them."`
	Out flow.Output `doc:"The input's type."`

	RMS  float64 `param:"rms,required,live" min:"0" max:"1e30" doc:"The noise's RMS value: 0.1 is 20 dB below a signal of magnitude 1."`
	Seed uint32  `param:"seed" doc:"Chooses the noise; by default it follows from the block's name."`

	seeded   bool `given:"seed"` //nolint:unused // package params sets it
	channels int
	hiss     hiss
}

// Setup declares the shape.
func (n *Noise) Setup(s *flow.Setup) error {
	parts, err := partsOf(s.In[0].Type)
	n.hiss.set(n.RMS, n.Seed, parts)
	n.channels, s.Baseband = takeFrames(s), true
	s.Cost = noiseCost * float64(parts*n.channels)
	return err
}

// Work adds the noise on the host.
func (n *Noise) Work(*flow.Env) error {
	n.hiss.add(flow.Cast[float32](n.Out.Bytes()), flow.Cast[float32](n.In.Bytes()), n.In.Index()*uint64(n.channels))
	return nil
}

// Formula returns the block's work on a device.
func (n *Noise) Formula() flow.Formula { return n.hiss.formula() }

const noiseCost = 2 // nanoseconds a float

// hiss is a stream of complex noise, whose parts serve a real stream in turn.
type hiss struct {
	rms   float32
	seed  uint32
	parts int
	noise []complex64
}

func (h *hiss) set(rms float64, seed uint32, parts int) {
	// Another key than signal_source's, whose noise would otherwise be the same.
	const apart = 0x6A09E667
	if parts == 1 {
		rms *= math.Sqrt2
	}
	h.rms, h.seed, h.parts = float32(rms), seed^apart, parts
}

// add is given the floats of the elements from first on.
func (h *hiss) add(dst, src []float32, first uint64) {
	if h.noise == nil {
		h.noise = make([]complex64, piece/2+1)
	}
	for at := 0; at < len(dst); at += piece {
		y, float := dst[at:min(at+piece, len(dst))], first*uint64(h.parts)+uint64(at)
		simd.Noise(h.noise[:len(y)/2+1], float/2, h.seed, h.rms)
		simd.Add(y, src[at:], flow.Cast[float32](h.noise)[float%2:])
	}
}

func (h *hiss) formula() flow.Formula {
	code := "const ulong counter = n;\n" + fuse.Noise + "y = x + rms * noise;"
	if h.parts == 1 {
		code = "const ulong counter = n / 2;\n" + fuse.Noise + "y = x + rms * (n % 2 ? noise.y : noise.x);"
	}
	return flow.Formula{Code: code, Args: map[string]any{"rms": h.rms, "seed": h.seed}}
}
