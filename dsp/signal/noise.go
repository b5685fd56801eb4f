package signal

import (
	_ "embed"
	"math"

	"github.com/flowrun/flowrun/dsp/simd"
	"github.com/flowrun/flowrun/flow"
)

// NoiseCode is a fragment of a formula. It sets the float2 noise, of RMS value
// 1, from the ulong counter and the uint seed, as [simd.Noise] does.
//
//go:embed noise.cl
var NoiseCode string

// Noise is white Gaussian noise. A real stream takes the parts of a complex one in turn.
type Noise struct {
	RMS     float64
	Seed    uint32
	Complex bool
}

// NoiseCost is the nanoseconds that [Noise.Add] takes for a float.
const NoiseCost = 2

// complexRMS is that of the complex stream behind it.
func (n Noise) complexRMS() float32 {
	if n.Complex {
		return float32(n.RMS)
	}
	return float32(n.RMS * math.Sqrt2)
}

// Add sets dst to src plus the noise of the elements from first on. A complex
// element is two floats.
func (n Noise) Add(dst, src []float32, first uint64) {
	var noise [span/2 + 1]complex64
	if n.Complex {
		first *= 2
	}
	for at := 0; at < len(dst); at += span {
		y, float := dst[at:min(at+span, len(dst))], first+uint64(at)
		simd.Noise(noise[:len(y)/2+1], float/2, n.Seed, n.complexRMS())
		simd.Add(y, src[at:], flow.Cast[float32](noise[:])[float%2:])
	}
}

// Formula is Add on a device.
func (n Noise) Formula() flow.Formula {
	code := "const ulong counter = n;\n" + NoiseCode + "y = x + rms * noise;"
	if !n.Complex {
		code = "const ulong counter = n / 2;\n" + NoiseCode + "y = x + rms * (n % 2 ? noise.y : noise.x);"
	}
	return flow.Formula{Code: code, Args: map[string]any{"rms": n.complexRMS(), "seed": n.Seed}}
}
