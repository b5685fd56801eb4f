package radio_test

import (
	"fmt"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"testing"

	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/flow/flowtest"
)

func TestPLLLocks(t *testing.T) {
	const n, frequency = 12000, 1030.0
	carrier := made(n, func(i int) complex64 { return complex64(turn(0.4 + frequency*float64(i)/audioRate)) })
	x := made(n, func(i int) complex64 { return 1e-5 * carrier[i] })
	x[50], x[51], x[7000] = complex(nan, 0), complex(float32(math.Inf(1)), 0), complex(nan, nan)
	clear(x[8000:8200])
	with := func(output string, reach float64) func() flow.Block {
		return maker(t, "pll", values{"frequency": "1k", "bandwidth": 60, "range": reach, "output": output})
	}
	if err := flowtest.Compare(steady[complex64](t, with("carrier", 0), x, audioRate, 0).Items[6000:], carrier[6000:], 1e-5); err != nil {
		t.Error(err)
	}
	within(t, "baseband", cmplx.Abs(complex128(steady[complex64](t, with("baseband", 0), x, audioRate, 0).Items[n-1])/1e-5-1), 0, 1e-5)
	within(t, "the frequency", float64(steady[float32](t, with("frequency", 0), x, audioRate, 0).Items[n-1]), frequency, 1e-3)
	// Held at 1020 Hz, the proportional path alone makes up the rest, with a phase error.
	held := steady[complex64](t, with("baseband", 20), x, audioRate, 0).Items[n-1]
	within(t, "the error at the end of the range", cmplx.Phase(complex128(held)), 2*math.Pi*10/(8.0/3*60), 5e-3)
}

func TestPLLHasItsNoiseBandwidth(t *testing.T) {
	const n, rms, share = 200_000, 0.1, 0.02
	noise, variance := gaussian(1, rms), 0.0
	x := made(n, func(int) complex64 { return complex64(1 + noise()) })
	for _, z := range steady[complex64](t, maker(t, "pll", values{"bandwidth": share * audioRate}), x, audioRate, 0).Items {
		variance += math.Pow(cmplx.Phase(complex128(z)), 2) / n
	}
	within(t, "the phase variance over theory's", variance/(share*rms*rms), 1, 0.07)
}

func symbols(n, points int) []complex128 {
	random := rand.New(rand.NewPCG(2, 3))
	return made(n, func(int) complex128 {
		return turn((float64(random.IntN(points)) + float64(points-2)/4) / float64(points))
	})
}

// At 7 dB a bit, the errors are within a fifth of those with a known carrier.
func TestCostas(t *testing.T) {
	const n, settled, perBit = 150_000, 5000, 5.0
	for modulation, points := range map[string]int{"bpsk": 2, "qpsk": 4} {
		sent, noise := symbols(n, points), gaussian(4, math.Sqrt(2/(perBit*float64(points))))
		ideal := made(n, func(i int) complex128 { return sent[i] + noise() })
		x := made(n, func(i int) complex64 { return complex64(40 * ideal[i] * turn(0.3+5e-4*float64(i))) })
		x[1000] = complex(nan, 0)
		y := steady[complex64](t, maker(t, "costas", values{"modulation": modulation, "bandwidth": 0.005 * audioRate}), x, audioRate, 0).Items
		errors := func(at func(int) complex128) (count float64) {
			for i := settled; i < n; i++ {
				if z := at(i); real(z)*real(sent[i]) < 0 || points == 4 && imag(z)*imag(sent[i]) < 0 {
					count++
				}
			}
			return count
		}
		fewest, bound := math.Inf(1), errors(func(i int) complex128 { return ideal[i] })
		for k := range points {
			back := turn(float64(k) / float64(points))
			fewest = min(fewest, errors(func(i int) complex128 { return back * complex128(y[i]) }))
		}
		within(t, modulation+" errors with a known carrier, over theory's", bound/((n-settled)*float64(points)/4*math.Erfc(math.Sqrt(perBit))), 1, 0.3)
		within(t, modulation+" errors over those", fewest/bound, 1, 0.2)
	}
}

// shaped samples raised-cosine pulses of roll-off 0.35.
func shaped(sent []complex128, period, start float64) []complex128 {
	return made(int(float64(len(sent))*period), func(i int) (sum complex128) {
		time := float64(i)/period - start
		for k := max(0, int(time)-8); k < min(len(sent), int(time)+9); k++ {
			u := time - float64(k) + 1e-9
			sum += sent[k] * complex(math.Sin(math.Pi*u)/(math.Pi*u)*math.Cos(math.Pi*0.35*u)/(1-0.49*u*u), 0)
		}
		return sum
	})
}

// residual is the RMS error of the later symbols, at the best of a few lags.
func residual(got []complex64, sent []complex128, scale float64) float64 {
	const settled, end = 1500, 10
	least := math.Inf(1)
	for lag := -4; lag <= 4; lag++ {
		sum := 0.0
		for k := settled; k < len(sent)-end; k++ {
			sum += norm(complex128(got[k+lag])/complex(scale, 0) - sent[k])
		}
		least = min(least, math.Sqrt(sum/float64(len(sent)-settled-end)))
	}
	return least
}

func TestSymbolSync(t *testing.T) {
	const baud = 1200
	for _, c := range []struct{ period, clock, start, scale, bound float64 }{
		{4, 1, 0.5, 1, 0.03}, {4, 1.002, 0.2, 1e-4, 0.03}, {2, 0.999, 0.7, 1, 0.06}, {18.375, 1.001, 0, 300, 0.03},
	} {
		t.Run(fmt.Sprint(c), func(t *testing.T) {
			block := maker(t, "symbol_sync", values{"baud": baud})
			sent := symbols(3000, 4)
			wave := shaped(sent, c.period*c.clock, c.start)
			x := made(len(wave), func(i int) complex64 { return complex64(wave[i] * complex(c.scale, 0)) })
			x[300] = complex(nan, 0)
			sink := steady[complex64](t, block, x, c.period*baud, 0)
			within(t, "the rate", sink.Stream.Rate, baud, 0)
			within(t, "the count", float64(len(sink.Items)), 3000, 3)
			within(t, "the error of QPSK", residual(sink.Items, sent, c.scale), 0, c.bound)

			sent = symbols(3000, 2)
			wave = shaped(sent, c.period*c.clock, c.start)
			y := steady[float32](t, block, made(len(wave), func(i int) float32 { return float32(c.scale * real(wave[i])) }), c.period*baud, 0).Items
			within(t, "the error of real symbols", residual(made(len(y), func(i int) complex64 { return complex(y[i], 0) }), sent, c.scale), 0, c.bound)
		})
	}
}

// Silence leaves the clock alone, so symbol k is taken at item 4k. No symbol follows item 399.
func TestSymbolSyncCarriesLabels(t *testing.T) {
	flowtest.Check(t, flowtest.Case[float32, float32]{
		New: maker(t, "symbol_sync", values{"baud": 100}), Rate: 400, In: [][]float32{make([]float32, 400)}, Want: [][]float32{make([]float32, 100)},
		Labels:     []flow.Label{{Index: 40, Key: "a"}, {Index: 41, Key: "b"}, {Index: 200, Key: flow.LabelFrequency, Value: 5.0}, {Index: 399, Key: "c"}},
		WantLabels: []flow.Label{{Index: 10, Key: "a"}, {Index: 11, Key: "b"}, {Index: 50, Key: flow.LabelFrequency, Value: 5.0}},
	})
}
