package radio_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/flow/flowtest"
	"github.com/flowrun/flowrun/scheduler"
)

// afterNoise runs a block on n items of noise and then the signal in that noise.
func afterNoise[O flow.Element](t *testing.T, block func() flow.Block, seed uint64, n int, rms float64, signal []complex128) []O {
	noise, x := gaussian(seed, rms), slices.Concat(make([]complex128, n), signal)
	in := made(len(x), func(i int) complex64 { return complex64(x[i] + noise()) })
	c := flowtest.Case[complex64, O]{New: block, In: [][]complex64{in}, Want: make([][]O, 1), Rate: audioRate}
	return flowtest.Run(t, c, scheduler.Options{Device: "cpu"}, 0)[0].Items
}

func TestPLLLocksAfterLongNoise(t *testing.T) {
	for seed, frequency := range []float64{20, -20, 0, 300, -700, 1100} {
		carrier := made(16_000, func(i int) complex128 { return turn(frequency * float64(i) / audioRate) })
		hertz := afterNoise[float32](t, maker(t, "pll", values{"output": "frequency"}), uint64(seed), 500_000, 0.05, carrier)
		mean := func(from int) (sum float64) {
			for _, f := range hertz[from:][:2000] {
				sum += float64(f) / 2000
			}
			return sum
		}
		within(t, "the frequency in noise", mean(498_000), 0, 4*audioRate/100)
		within(t, "the carrier's frequency", mean(514_000), frequency, 1)
	}
}

func TestCostasLocksAfterLongNoise(t *testing.T) {
	for modulation, points := range map[string]int{"bpsk": 2, "qpsk": 4} {
		sent := symbols(2000, points)
		signal := made(len(sent), func(i int) complex128 { return sent[i] * turn(0.002*float64(i)) })
		for seed := range uint64(4) {
			y := afterNoise[complex64](t, maker(t, "costas", values{"modulation": modulation}), seed, 500_000, 0.1, signal)
			y = y[500_000:]
			least := math.Inf(1)
			for k := range points {
				sum := 0.0
				for i := 1000; i < 2000; i++ {
					sum += norm(complex128(y[i])*turn(float64(k)/float64(points)) - sent[i])
				}
				least = min(least, math.Sqrt(sum/1000))
			}
			within(t, modulation+"'s error", least, 0.1, 0.02)
		}
	}
}

func TestSymbolSyncFindsAClockThatIsOff(t *testing.T) {
	sent := symbols(3000, 4)
	for seed, clock := range []float64{0.96, 0.97, 0.985, 1, 1.01, 1.03, 1.04} {
		signal := shaped(sent, 4/clock, 0.3)
		for _, lead := range []int{0, 300_000 + 300*seed} {
			t.Run(fmt.Sprint(clock, " after ", lead), func(t *testing.T) {
				y := afterNoise[complex64](t, maker(t, "symbol_sync", values{"baud": audioRate / 4}), uint64(seed), lead, 0.1, signal)
				y = slices.Concat(make([]complex64, len(sent)), y)
				within(t, "the symbols' error", residual(y[len(y)-len(sent):], sent, 1), 0.09, 0.03)
			})
		}
	}
}
