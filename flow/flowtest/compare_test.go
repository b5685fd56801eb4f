package flowtest_test

import (
	"math"
	"testing"

	"github.com/flowrun/flowrun/flow/flowtest"
)

func TestCompareCanFail(t *testing.T) {
	nan, inf := math.NaN(), math.Inf(1)
	for _, c := range []struct {
		got, want []float64
		tolerance float64
		same      bool
	}{
		{[]float64{3, 4.04}, []float64{3, 4}, 0.01, true}, {[]float64{3, 4.06}, []float64{3, 4}, 0.01, false},
		{[]float64{1 + 1e-15}, []float64{1}, 0, false}, {[]float64{1}, []float64{1, 0}, 1, false}, {[]float64{1e-30}, []float64{0}, 1, false},
		{[]float64{nan}, []float64{1}, 1e9, false}, {[]float64{1}, []float64{nan}, 1e9, false}, {[]float64{inf}, []float64{nan}, 1, false},
		{[]float64{nan, inf}, []float64{nan, inf}, 0, true},
	} {
		if err := flowtest.Compare(c.got, c.want, c.tolerance); (err == nil) != c.same {
			t.Errorf("%+v: %v", c, err)
		}
	}
	if flowtest.Compare([]uint64{1<<63 + 1}, []uint64{1 << 63}, 0) == nil {
		t.Error("integers were compared as floats")
	}
}
