package signal

import (
	"math"
	"math/cmplx"
	"slices"
	"testing"

	"github.com/flowrun/flowrun/flow/flowtest"
)

// exact is e^(2πi·frequency·n/rate), reduced in whole numbers.
func exact(frequency, rate int64, n uint64) complex128 {
	turn := int64(n%uint64(rate)) * frequency % rate
	return cmplx.Rect(1, 2*math.Pi*float64(turn)/float64(rate))
}

func TestOscillatorDoesNotDrift(t *testing.T) {
	for _, c := range []struct {
		frequency, rate int64
		first           uint64
	}{{1, 100e6, 25e6}, {123457, 2400e3, 1 << 40}, {-999999, 2e6, 1<<40 - 77}, {7e6, 3e6, 0}} {
		var o Oscillator
		o.Tune(PhaseStep(float64(c.frequency), float64(c.rate)), 0)
		src, tone, mixed := flowtest.Noise[complex64](3001, 1), make([]complex64, 3001), make([]complex64, 3001)
		o.Tone(tone, c.first, 1)
		o.Mix(mixed, src, c.first)
		for i, x := range src {
			want := exact(c.frequency, c.rate, c.first+uint64(i))
			if cmplx.Abs(complex128(tone[i])-want) > 1e-6 || cmplx.Abs(complex128(mixed[i])-want*complex128(x)) > 1e-6 {
				t.Fatalf("%+v: item %d is %v, and %v when mixed; want %v and %v", c, i, tone[i], mixed[i], want, want*complex128(x))
			}
		}
		for from := 0; from < len(src); from += 97 {
			cut := src[from:min(from+97, len(src))]
			o.Mix(cut, cut, c.first+uint64(from))
		}
		if !slices.Equal(src, mixed) {
			t.Errorf("%+v: cutting the stream changes it", c)
		}
	}
}

func TestTuneKeepsThePhase(t *testing.T) {
	var o Oscillator
	got, want := make([]complex64, 3000), make([]complex64, 3000)
	o.Tune(PhaseStep(7, 1000), 0)
	o.Tone(got[:1234], 0, 1)
	o.Tune(PhaseStep(-31, 1000), 1234)
	o.Tone(got[1234:], 1234, 1)
	for i := range want {
		want[i] = complex64(exact(7, 1000, uint64(min(i, 1234))) * exact(-31, 1000, uint64(max(i-1234, 0))))
	}
	for i := range want {
		if d := got[i] - want[i]; max(real(d), -real(d), imag(d), -imag(d)) > 5e-7 {
			t.Fatalf("item %d is %v, want %v", i, got[i], want[i])
		}
	}
}
