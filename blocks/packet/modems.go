package packet

import (
	"math"
	"math/cmplx"
)

// tone measures the amplitude at one frequency.
type tone struct {
	phasor, turn complex128
	re, im       smoother
}

func (t *tone) next(x float64) float64 {
	t.phasor *= t.turn // its size drifts by 1e-5 in a month
	re, im := t.re.next(x*real(t.phasor)), t.im.next(x*imag(t.phasor))
	return math.Sqrt(re*re + im*im)
}

// afsk compares two tones. Emphasis in the sender or the receiver makes either
// up to three times as loud as the other, which the biases and the baseline cover.
type afsk struct {
	slicers
	tones        [2]tone
	smoothers    [2]smoother
	mean, weight float64
}

func newAFSK(mark, space, baud, rate float64) *afsk {
	biases := []float64{0, -0.1, 0.1, -0.2, 0.2, -0.35, 0.35, -0.5, 0.5}
	a := &afsk{slicers: newSlicers(baud/rate, false, biases, baseline{gain: 0.04}), weight: 600 / rate}
	for i, hertz := range []float64{mark, space} {
		a.tones[i] = tone{
			phasor: 1, turn: cmplx.Rect(1, 2*math.Pi*hertz/rate),
			re: newSmoother(1.2*rate/baud, 0.4*rate/baud), im: newSmoother(1.2*rate/baud, 0.4*rate/baud),
		}
		a.smoothers[i] = newSmoother(0.5*rate/baud, 1)
	}
	return a
}

func (a *afsk) next(x float64, out *lines) {
	x -= a.mean
	a.mean += a.weight * x
	mark, space := a.smoothers[0].next(a.tones[0].next(x)), a.smoothers[1].next(a.tones[1].next(x))
	a.slice(mark-space, mark+space, out)
}

// g3ruh slices the audio itself. Scrambling makes its mean the middle level.
type g3ruh struct {
	slicers
	smoother
	mean, swing, weight float64
}

func newG3RUH(baud, rate float64) *g3ruh {
	baselines := []baseline{{gain: 0.04}, {gain: 0.25}, {droop: 0.15, gain: 0.05}, {droop: 0.45, gain: 0.05}}
	return &g3ruh{
		slicers:  newSlicers(baud/rate, true, []float64{0, -0.1, 0.1, -0.3, 0.3}, baselines...),
		smoother: newSmoother(0.6*rate/baud, 0.4*rate/baud), weight: baud / rate / 200,
	}
}

func (g *g3ruh) next(x float64, out *lines) {
	x = g.smoother.next(x) - g.mean
	g.mean += g.weight * x
	g.swing += g.weight * (math.Abs(x) - g.swing)
	g.slice(x, g.swing, out)
}
