package report

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/flowrun/flowrun/dsp/design"
	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/internal/block/params"
)

// Filter is taps with their measured response.
type Filter struct {
	re, im  []float64
	rate    float64 // 0 is unknown
	gains   []float64
	low     float64
	figures design.Figures
}

// New measures taps. im is nil for real ones. With a rate of 0, frequencies
// are given as shares of the rate.
func New(re, im []float64, rate float64) *Filter {
	f := &Filter{re: re, im: im, rate: rate}
	f.gains, f.low = design.Response(re, im)
	f.figures = design.Measure(f.gains, f.low)
	return f
}

func decibels(gain float64) float64 { return 20 * math.Log10(gain) }

func (f *Filter) title() string {
	kind := "real"
	if f.im != nil {
		kind = "complex"
	}
	if f.rate == 0 {
		return fmt.Sprintf("%d %s taps", len(f.re), kind)
	}
	return fmt.Sprintf("%d %s taps at %sS/s", len(f.re), kind, params.Format(f.rate))
}

// Text returns the figures, one a line.
func (f *Filter) Text() string {
	var s strings.Builder
	line := func(name, format string, args ...any) {
		fmt.Fprintf(&s, "%-11s"+format+"\n", append([]any{name}, args...)...)
	}
	line("filter", "%s", f.title())
	if delay := float64(len(f.re)-1) / 2; f.linearPhase() && f.rate > 0 {
		line("delay", "%g items, %.4g ms", delay, 1e3*delay/f.rate)
	} else if f.linearPhase() {
		line("delay", "%g items", delay)
	}
	line("peak gain", "%.4g (%.2f dB)", f.figures.Peak, decibels(f.figures.Peak))
	line("ripple", "%.3f dB", decibels(f.figures.Ripple))
	line("-3 dB", "%s", f.bands(f.figures.Power))
	line("-6 dB", "%s", f.bands(f.figures.Pass))
	if f.figures.Leak > 0 {
		line("stop band", "%s, %.1f dB down", f.bands(f.figures.Stop), decibels(f.figures.Peak/f.figures.Leak))
	}
	return s.String()
}

// linearPhase reports whether the taps are their own conjugate mirror image,
// or its negative, so that every frequency has the same delay.
func (f *Filter) linearPhase() bool {
	var even, odd float64
	for i, j := 0, len(f.re)-1; j >= 0; i, j = i+1, j-1 {
		even, odd = even+math.Abs(f.re[i]+f.re[j]), odd+math.Abs(f.re[i]-f.re[j])
		if f.im != nil {
			even, odd = even+math.Abs(f.im[i]-f.im[j]), odd+math.Abs(f.im[i]+f.im[j])
		}
	}
	return min(even, odd) <= 1e-6*max(even, odd)
}

func (f *Filter) bands(bands []design.Band) string {
	const most = 4
	var list []string
	for _, b := range bands[:min(most, len(bands))] {
		list = append(list, f.frequency(b.Low)+" to "+f.frequency(b.High))
	}
	if len(bands) > most {
		list = append(list, fmt.Sprint(len(bands)-most, " more"))
	}
	return strings.Join(list, " and ")
}

func (f *Filter) frequency(share float64) string {
	if f.rate == 0 {
		return fmt.Sprintf("%.4g", share)
	}
	rounded, _ := strconv.ParseFloat(fmt.Sprintf("%.4g", share*f.rate), 64) // it was just written as one
	return flow.Hertz(rounded)
}

// List returns the taps as a list that a topology takes, with every digit.
func (f *Filter) List() string {
	taps := make([]string, len(f.re))
	for i, h := range f.re {
		if taps[i] = fmt.Sprint(h); f.im != nil {
			taps[i] = fmt.Sprintf("[%v, %v]", h, f.im[i])
		}
	}
	return "[" + strings.Join(taps, ", ") + "]\n"
}
