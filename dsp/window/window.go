package window

import (
	"fmt"
	"math"
	"strings"

	"github.com/flowrun/flowrun/internal/diag/suggest"
)

// cosines has the a[k] of each window Σ (−1)^k·a[k]·cos(2πk·i/span).
var cosines = map[string][]float64{
	"none":            {1},
	"hann":            {0.5, 0.5},
	"hamming":         {0.54, 0.46},
	"blackman":        {0.42, 0.5, 0.08},
	"blackman_harris": {0.35875, 0.48829, 0.14128, 0.01168},
	"nuttall":         {0.3635819, 0.4891775, 0.1365995, 0.0106411},
	"flattop":         {0.21557895, 0.41663158, 0.277263158, 0.083578947, 0.006947368},
}

// spellings has other programs' names: NumPy's, SciPy's and GNU Radio's.
var spellings = map[string]string{
	"": "none", "rectangular": "none", "rect": "none", "boxcar": "none",
	"hanning": "hann", "blackmanharris": "blackman_harris", "flat_top": "flattop",
}

// Past this, I0(beta) overflows.
const largestBeta = 700

// Names returns the names that [Make] knows.
func Names() []string {
	return []string{"none", "hann", "hamming", "blackman", "blackman_harris", "nuttall", "flattop", "bartlett", "kaiser"}
}

// Make returns n points of the named window, whose peak is 1. A symmetric
// window, for filters, ends as it begins; the other kind, for spectra, is one
// period of n points. Only kaiser uses beta. The name may be in any letter
// case, and "" is none.
func Make(name string, n int, symmetric bool, beta float64) ([]float64, error) {
	at, err := shape(name, beta)
	if err != nil {
		return nil, err
	}
	if n < 1 {
		return nil, fmt.Errorf("a window has at least 1 point, not %d", n)
	}
	if n == 1 {
		return []float64{1}, nil
	}
	span := n
	if symmetric {
		span--
	}
	w := make([]float64, n)
	for i := range w {
		if mirror := span - i; mirror < i {
			w[i] = w[mirror] // exactly, so that a filter has linear phase
		} else {
			w[i] = at(float64(i) / float64(span))
		}
	}
	return w, nil
}

// shape returns the window as a function on [0, 1].
func shape(name string, beta float64) (func(x float64) float64, error) {
	key := strings.NewReplacer("-", "_", " ", "_").Replace(strings.ToLower(strings.TrimSpace(name)))
	if known, ok := spellings[key]; ok {
		key = known
	}
	switch a := cosines[key]; {
	case a != nil:
		return func(x float64) (sum float64) {
			for k := len(a) - 1; k >= 0; k-- {
				sum = a[k]*math.Cos(2*math.Pi*float64(k)*x) - sum
			}
			return sum
		}, nil
	case key == "bartlett":
		return func(x float64) float64 { return 1 - math.Abs(2*x-1) }, nil
	case key == "kaiser":
		if !(beta >= 0 && beta <= largestBeta) {
			return nil, fmt.Errorf("a Kaiser window's beta is from 0 to %d, not %v", largestBeta, beta)
		}
		return Kaiser(beta), nil
	}
	return nil, fmt.Errorf("unknown window %q; %s", name, suggest.Name(key, "windows", Names()))
}

// Kaiser returns Kaiser's window as a function on [0, 1], for places between its points.
func Kaiser(beta float64) func(x float64) float64 {
	peak := besselI0(beta)
	return func(x float64) float64 { return besselI0(2*beta*math.Sqrt(x*(1-x))) / peak }
}

// besselI0 sums Σ ((x/2)^k / k!)², whose terms are all positive.
func besselI0(x float64) float64 {
	sum, term := 1.0, 1.0
	for k := 1.0; term > sum*1e-17; k++ {
		term *= x * x / (4 * k * k)
		sum += term
	}
	return sum
}
