package simd

import (
	"math"
	"math/cmplx"
	"slices"
	"testing"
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
		src, tone, mixed := random[complex64](3001, 1), make([]complex64, 3001), make([]complex64, 3001)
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
		near(t, src, mixed, 0)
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
	near(t, got, want, 5e-7)
}

// Coarse levels make many turns of exactly or nearly half a circle.
func TestDiscriminateQuantisedSignal(t *testing.T) {
	levels := random[uint8](20000, 1)
	for i := range levels {
		levels[i] = 122 + levels[i]%12
	}
	src := make([]complex64, len(levels)/2)
	FromCU8(cast[float32](src), levels)
	src[0], src[50], src[51] = 0, 0, complex(-1, -1)
	got, want := make([]float32, len(src)-1), make([]float32, len(src)-1)
	Discriminate(got, src, 2)
	for i := range want {
		if z := complex128(src[i+1]) * cmplx.Conj(complex128(src[i])); z != 0 {
			want[i] = float32(2 * cmplx.Phase(z))
		}
	}
	near(t, got, want, 1e-6)
}

// These are the known answers published with the generator.
func TestPhilox(t *testing.T) {
	for _, c := range [][5]uint32{
		{0, 0, 0, 0xff1dae59, 0x6cd10df2},
		{0xffffffff, 0xffffffff, 0xffffffff, 0x2c3f628b, 0xab4fd7ad},
		{0x243f6a88, 0x85a308d3, 0x13198a2e, 0xdd7ce038, 0xf62a4c12},
	} {
		if a, b := philox(uint64(c[1])<<32|uint64(c[0]), c[2]); a != c[3] || b != c[4] {
			t.Errorf("%x gives %x %x", c, a, b)
		}
	}
}

func TestNoiseMatchesItsTwin(t *testing.T) {
	const first, seed = 1<<32 - 21, 0xfedcba98 // the counter carries into its high half
	whole, want := make([]complex64, 20000), make([]complex64, 20000)
	Noise(whole, first, seed, 0.5)
	noiseGo(want, first, seed, 0.5)
	near(t, whole, want, 5e-7)
	guards := random[complex64](100, 1)
	for length := range 40 {
		for from := range 9 {
			got, want := slices.Clone(guards), slices.Clone(guards)
			Noise(got[20+from:][:length], first+uint64(from), seed, 0.5)
			copy(want[20+from:], whole[from:from+length])
			near(t, got, want, 0)
		}
	}
}

func BenchmarkSignal(b *testing.B) {
	const n = 4096
	var o Oscillator
	o.Tune(PhaseStep(1, 7), 0)
	dst, src := aligned(make([]complex64, n)), aligned(random[complex64](n+1, 1))
	b.Run("Copy", func(b *testing.B) { measure(b, n, func() { copy(dst, src) }) })
	b.Run("Tone", func(b *testing.B) { measure(b, n, func() { o.Tone(dst, 1<<30, 1) }) })
	b.Run("Mix", func(b *testing.B) { measure(b, n, func() { o.Mix(dst, src, 1<<30) }) })
	b.Run("Discriminate", func(b *testing.B) { measure(b, n, func() { Discriminate(cast[float32](dst)[:n], src, 1) }) })
	b.Run("Noise", func(b *testing.B) { measure(b, n, func() { Noise(dst, 0, 0, 1) }) })
	b.Run("NoisePlain", func(b *testing.B) { measure(b, n, func() { noiseGo(dst, 0, 0, 1) }) })
}
