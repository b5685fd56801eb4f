package spectral

import (
	"math"
	"math/cmplx"
	"slices"
	"testing"

	"gonum.org/v1/gonum/dsp/fourier"

	"github.com/flowrun/flowrun/dsp/window"
	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/flow/flowtest"
)

const tolerance = 1e-5

type sample interface{ float32 | complex64 }

func widen[T sample](x []T) []complex128 {
	wide := make([]complex128, len(x))
	for i, v := range x {
		switch v := any(v).(type) {
		case float32:
			wide[i] = complex(float64(v), 0)
		case complex64:
			wide[i] = complex128(v)
		}
	}
	return wide
}

func weights(t testing.TB, name string, n int) []float64 {
	w, err := window.Make(name, n, false, defaultBeta)
	if err != nil {
		t.Fatal(err)
	}
	return w
}

// wantFFT follows NumPy, in float64.
func wantFFT(t testing.TB, f FFT, x []complex128) (y []complex64) {
	n := f.Size
	plan, w := fourier.NewCmplxFFT(n), weights(t, f.Window, n)
	for frame := range slices.Chunk(slices.Clone(x[:len(x)/n*n]), n) {
		for i := range frame {
			frame[i] *= complex(w[i], 0)
		}
		gain := complex(1, 0)
		if f.Inverse {
			if gain /= complex(float64(n), 0); f.Shift {
				frame = slices.Concat(frame[n/2:], frame[:n/2])
			}
			plan.Sequence(frame, frame)
		} else if plan.Coefficients(frame, frame); f.Shift {
			frame = slices.Concat(frame[n-n/2:], frame[:n-n/2])
		}
		for _, z := range frame {
			y = append(y, complex64(z*gain))
		}
	}
	return y
}

func wantSpectrum[T sample](t testing.TB, p Spectrum, in []T) (y []float32) {
	n, repeated := p.Size, int(math.Round(p.Overlap*float64(p.Size)))
	x, w, plan := append(make([]complex128, repeated), widen(in)...), weights(t, p.Window, n), fourier.NewCmplxFFT(n)
	for range len(in) / (p.Average * (n - repeated)) {
		power := make([]float64, n)
		for range p.Average {
			var sum float64
			segment := make([]complex128, n)
			for i := range segment {
				segment[i], sum = x[i]*complex(w[i], 0), sum+w[i]
			}
			for k, z := range plan.Coefficients(segment, segment) {
				power[k] += math.Pow(cmplx.Abs(z)/sum, 2) / float64(p.Average)
			}
			x = x[n-repeated:]
		}
		if flow.TypeOf[T]() == flow.CF32 {
			power = slices.Concat(power[n-n/2:], power[:n-n/2])
		} else {
			power = power[:n/2+1]
			for k := 1; 2*k < n; k++ {
				power[k] *= 4
			}
		}
		for _, v := range power {
			if p.DB {
				v = max(-300, 10*math.Log10(v))
			}
			y = append(y, float32(v))
		}
	}
	return y
}

// wantChannels mixes, filters and decimates each channel on its own.
func wantChannels(channels, decimate int, h []float64, x []complex128) (y []complex64) {
	mixer := make([]complex128, channels)
	for i := range mixer {
		mixer[i] = cmplx.Rect(1, -2*math.Pi*float64(i)/float64(channels))
	}
	for at := 0; at < len(x); at += decimate {
		for c := range channels {
			var sum complex128
			for j, tap := range h[:min(len(h), at+1)] {
				sum += complex(tap, 0) * x[at-j] * mixer[c*(at-j)%channels]
			}
			y = append(y, complex64(sum))
		}
	}
	return y
}

// one makes a case of a block with one input and one output.
func one[I, O flow.Element, B any](block B, in []I, want []O) flowtest.Case[I, O] {
	return flowtest.Case[I, O]{
		New: func() flow.Block { fresh := block; return &fresh },
		In:  [][]I{in}, Want: [][]O{want}, Tolerance: tolerance,
	}
}
