package window

import (
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
)

func TestAgreesWithSciPy(t *testing.T) {
	// scipy.signal.get_window(name, 5), symmetric and then periodic, with beta 8.6.
	want := map[string][2][]float64{
		"none":            {{1, 1, 1, 1, 1}, {1, 1, 1, 1, 1}},
		"hann":            {{0, 0.5, 1, 0.5, 0}, {0, 0.3454915028, 0.9045084972, 0.9045084972, 0.3454915028}},
		"hamming":         {{0.08, 0.54, 1, 0.54, 0.08}, {0.08, 0.3978521826, 0.9121478174, 0.9121478174, 0.3978521826}},
		"blackman":        {{-0, 0.34, 1, 0.34, -0}, {-0, 0.2007701433, 0.8492298567, 0.8492298567, 0.2007701433}},
		"blackman_harris": {{6e-05, 0.21747, 1, 0.21747, 6e-05}, {6e-05, 0.1030114893, 0.7938335107, 0.7938335107, 0.1030114893}},
		"nuttall":         {{0.0003628, 0.2269824, 1, 0.2269824, 0.0003628}, {0.0003628, 0.110515253, 0.798258097, 0.798258097, 0.110515253}},
		"flattop":         {{-0.000421051, -0.05473684, 1.000000003, -0.05473684, -0.000421051}, {-0.000421051, -0.06771425208, 0.6068721526, 0.6068721526, -0.06771425208}},
		"bartlett":        {{0, 0.5, 1, 0.5, 0}, {0, 0.4, 0.8, 0.8, 0.4}},
		"kaiser":          {{0.001332513998, 0.3403936224, 1, 0.3403936224, 0.001332513998}, {0.001332513998, 0.2010548695, 0.8494161891, 0.8494161891, 0.2010548695}},
	}
	for _, name := range Names() {
		for i, symmetric := range []bool{true, false} {
			got, err := Make(name, 5, symmetric, 8.6)
			if err != nil || !floats.EqualApprox(got, want[name][i], 1e-9) {
				t.Errorf("%s, symmetric %v: got %v, %v, want %v", name, symmetric, got, err, want[name][i])
			}
		}
		if got, _ := Make(name, 1, true, 8.6); !slices.Equal(got, []float64{1}) {
			t.Errorf("%s of one point is %v", name, got)
		}
	}
}

func TestSpellings(t *testing.T) {
	for typed, name := range map[string]string{"Blackman-Harris": "blackman_harris", "HANNING": "hann", "": "none"} {
		got, err := Make(typed, 8, false, 0)
		if want, _ := Make(name, 8, false, 0); err != nil || !slices.Equal(got, want) {
			t.Errorf("%q: got %v, %v, want %v", typed, got, err, want)
		}
	}
}

func TestRefusals(t *testing.T) {
	for _, c := range []struct {
		name string
		n    int
		beta float64
		want string
	}{{"haming", 8, 0, "hamming"}, {"hann", 0, 0, "at least 1"}, {"kaiser", 8, -1, "beta"}, {"kaiser", 8, math.NaN(), "beta"}} {
		if _, err := Make(c.name, c.n, true, c.beta); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%v: got %v", c, err)
		}
	}
}
