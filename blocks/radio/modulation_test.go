package radio_test

import (
	"math"
	"math/cmplx"
	"testing"

	"github.com/flowrun/flowrun/blocks/filter"
	"github.com/flowrun/flowrun/flow/flowtest"
)

func TestFMMod(t *testing.T) {
	x, sum := flowtest.Noise[float32](5000, 1), 0.0
	x[100], x[200] = nan, 1000
	like(t, maker(t, "fm_mod", values{"deviation": "5k"}), x, made(len(x), func(i int) complex64 {
		if i != 100 {
			sum += float64(x[i])
		}
		return complex64(turn(5e3 * sum / audioRate))
	}), 1, 1e-6)
}

func TestAMMod(t *testing.T) {
	x := flowtest.Noise[float32](3000, 1)
	like(t, maker(t, "am_mod", values{"depth": 0.8}), x, made(len(x), func(i int) complex64 {
		return complex(float32(0.5*(1+0.8*float64(x[i]))), 0)
	}), 3, 1e-6)
}

// convolved filters each channel of x from zero state.
func convolved(x []complex64, channels int, taps []complex128) []complex128 {
	return made(len(x), func(i int) (sum complex128) {
		for j := 0; j < len(taps) && j*channels <= i; j++ {
			sum += taps[j] * complex128(x[i-j*channels])
		}
		return sum
	})
}

func TestSSB(t *testing.T) {
	re, im, err := filter.Taps{ComplexBandpass: [2]float64{-3000, -200}, Transition: 200}.At(audioRate)
	if err != nil {
		t.Fatal(err)
	}
	taps := made(len(re), func(j int) complex128 { return complex(re[j], im[j]) })
	for _, channels := range []int{1, 5} {
		x := flowtest.Noise[complex64](3000, 2)
		y := convolved(x, channels, taps)
		like(t, maker(t, "ssb_demod", values{"sideband": "lower"}), x, made(len(x), func(i int) float32 { return float32(real(y[i])) }), channels, 1e-5)
	}
	audio := flowtest.Noise[float32](3000, 3)
	y := convolved(made(len(audio), func(i int) complex64 { return complex(audio[i], 0) }), 1, taps)
	like(t, maker(t, "ssb_mod", values{"sideband": "lower"}), audio, made(len(y), func(i int) complex64 { return complex64(2 * y[i]) }), 1, 1e-5)
}

func TestSSBKeepsOneSideband(t *testing.T) {
	const wanted, other = 1000 / audioRate, 400 / audioRate
	for side, sign := range map[string]float64{"upper": 1, "lower": -1} {
		audio := made(2400, func(i int) float32 { return float32(real(turn(wanted * float64(i)))) })
		sent := steady[complex64](t, maker(t, "ssb_mod", values{"sideband": side}), audio, audioRate, 1e-5).Items[800:]
		within(t, side+" sent", cmplx.Abs(amplitudeAt(sent, sign*wanted)), 1, 2e-3)
		within(t, side+" image", cmplx.Abs(amplitudeAt(sent, -sign*wanted)), 0, 1e-3)

		both := made(2400, func(i int) complex64 { return complex64(turn(sign*wanted*float64(i)) + turn(-sign*other*float64(i))) })
		heard := steady[float32](t, maker(t, "ssb_demod", values{"sideband": side}), both, audioRate, 1e-5).Items[800:]
		within(t, side+" heard", cmplx.Abs(amplitudeAt(heard, wanted)), 1, 2e-3)
		within(t, side+" neighbour", cmplx.Abs(amplitudeAt(heard, other)), 0, 1e-3)
	}
}

func TestNoise(t *testing.T) {
	const n, rms = 60000, 0.25
	// Each bound is four standard errors.
	check := func(name string, w []float32, variance float64) {
		var mean, second, fourth, neighbours float64
		count := float64(len(w))
		for i, sample := range w {
			x := (float64(sample) - 1) / math.Sqrt(variance)
			mean, second, fourth = mean+x/count, second+x*x/count, fourth+x*x*x*x/count
			neighbours += x * (float64(w[(i+1)%len(w)]) - 1) / math.Sqrt(variance) / count
		}
		within(t, name+" mean", mean, 0, 4/math.Sqrt(count))
		within(t, name+" variance", second, 1, 4*math.Sqrt(2/count))
		within(t, name+" kurtosis", fourth, 3, 4*math.Sqrt(96/count))
		within(t, name+" correlation", neighbours, 0, 4/math.Sqrt(count))
	}
	block, ones := maker(t, "noise", values{"rms": rms, "seed": 3}), made(n, func(int) float32 { return 1 })
	reals := steady[float32](t, block, ones, 0, 1e-6).Items
	check("real", reals, rms*rms)
	like(t, block, ones, reals, 3, 1e-6)
	var parts []float32
	for _, z := range steady[complex64](t, block, made(n, func(int) complex64 { return 1 + 1i }), 0, 1e-6).Items {
		parts = append(parts, real(z), imag(z))
	}
	check("complex", parts, rms*rms/2)
	if flowtest.Compare(steady[float32](t, maker(t, "noise", values{"rms": rms}), ones[:99], 0, 1e-6).Items, reals[:99], 0.1) == nil {
		t.Error("another seed gives the same noise")
	}
}
