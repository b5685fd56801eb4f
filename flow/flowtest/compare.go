package flowtest

import (
	"fmt"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"reflect"
	"testing"

	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/internal/testing/testdevice"
)

// Compare returns an error unless got has the length of want and a relative
// RMS error of at most tolerance. A tolerance of zero asks for equality. A NaN
// or an infinity must be matched by one in the same place.
func Compare[T flow.Element](got, want []T, tolerance float64) error {
	if len(got) != len(want) {
		return fmt.Errorf("got %d elements, want %d", len(got), len(want))
	}
	var noise, signal, largest float64
	worst := 0
	for i := range want {
		g, w := widen(got[i]), widen(want[i])
		switch {
		case !finite(g) && !finite(w) && cmplx.IsNaN(g) == cmplx.IsNaN(w) && (g == w || tolerance > 0 || cmplx.IsNaN(g)):
			continue
		case !finite(g) || !finite(w) || tolerance == 0 && got[i] != want[i]:
			return fmt.Errorf("element %d of %d is %v, want %v", i, len(want), got[i], want[i])
		}
		e := power(g - w)
		if noise, signal = noise+e, signal+power(w); e > largest {
			worst, largest = i, e
		}
	}
	if noise > tolerance*tolerance*signal {
		return fmt.Errorf("relative RMS error %.3g is above %g; the worst element, %d of %d, is %v, want %v",
			math.Sqrt(noise/signal), tolerance, worst, len(want), got[worst], want[worst])
	}
	return nil
}

func power(z complex128) float64 { return real(z)*real(z) + imag(z)*imag(z) }
func finite(z complex128) bool   { return !cmplx.IsNaN(z) && !cmplx.IsInf(z) }

func widen[T flow.Element](x T) complex128 {
	switch x := any(x).(type) {
	case float32:
		return complex(float64(x), 0)
	case complex64:
		return complex128(x)
	}
	return widenValue(reflect.ValueOf(x))
}

func widenValue(v reflect.Value) complex128 {
	switch {
	case v.CanInt():
		return complex(float64(v.Int()), 0)
	case v.CanUint():
		return complex(float64(v.Uint()), 0)
	case v.CanFloat():
		return complex(v.Float(), 0)
	case v.CanComplex():
		return v.Complex()
	}
	return widenValue(v.Index(0)) + 1i*widenValue(v.Index(1))
}

func sameLabel(a, b flow.Label) bool { return reflect.DeepEqual(a, b) }

// Noise returns n seeded random elements: floats are uniform in [-1, 1), and
// integers over their whole range.
func Noise[T flow.Element](n int, seed uint64) []T {
	random := rand.New(rand.NewPCG(seed, 1))
	items := make([]T, n)
	switch flow.TypeOf[T]().Part() {
	case flow.F32:
		fill(flow.Cast[float32](items), func() float32 { return 2*random.Float32() - 1 })
	case flow.F64:
		fill(flow.Cast[float64](items), func() float64 { return 2*random.Float64() - 1 })
	default:
		fill(flow.Cast[byte](items), func() byte { return byte(random.Uint32()) })
	}
	return items
}

func fill[T any](items []T, next func() T) {
	for i := range items {
		items[i] = next()
	}
}

// Device returns the OpenCL device that tests should use, as a value for
// scheduler.Options.Device: the first GPU, or else the first device. It fails
// the test where there is none.
func Device(t testing.TB) string {
	t.Helper()
	return testdevice.Choose(t).ID
}
