package pothos

import (
	"cmp"
	"fmt"
	"math"
	"math/cmplx"
	"slices"
	"strconv"
	"strings"

	"github.com/flowrun/flowrun/dsp/design"
	"github.com/flowrun/flowrun/dsp/window"
	"github.com/flowrun/flowrun/flow"
)

const mostTaps = 65536

var filterKinds = map[string]*kind{
	"/comms/fir_filter": {args: args("dtype tapsType"), write: inSingles(writeFIR), fields: []field{
		{"taps", "setTaps", "[1]", computed},
		{"decim", "setDecimation", "1", computed},
		{"interp", "setInterpolation", "1", computed},
		{"waitTaps", "setWaitTaps", "false", inert},
		{"frameStartId", "setFrameStartId", `""`, unsupported},
		{"frameEndId", "setFrameEndId", `""`, unsupported},
	}},
	"/comms/fir_designer": {role: designer, signals: []string{"tapsChanged"}, fields: []field{
		{"type", "setFilterType", `"GAUSSIAN"`, computed},
		{"band", "setBandType", `"LOW_PASS"`, computed},
		{"window", "setWindowType", `"hann"`, computed},
		{"windowArgs", "setWindowArgs", "[]", computed},
		{"gain", "setGain", "1", computed},
		{"sampRate", "setSampleRate", "1", computed},
		{"freqLower", "setFrequencyLower", "0.1", computed},
		{"freqUpper", "setFrequencyUpper", "0.2", computed},
		{"numTaps", "setNumTaps", "51", computed},
		// These shape only the types that are refused.
		{"transBw", "setBandwidthTrans", "0.1", inert},
		{"alpha", "setAlpha", "0.5", inert},
		{"stopDB", "setStopDB", "60", inert},
		{"passDB", "setPassDB", "0.1", inert},
	}},
	"/comms/iir_filter": {args: dtypeOnly, write: inSingles(writeIIR), fields: []field{
		{"taps", "setTaps", "[0.0676, 0.135, 0.0676, 1, -1.142, 0.412]", computed},
		{"waitTaps", "setWaitTaps", "false", inert},
	}},
	"/comms/dc_removal": {args: dtypeOnly, write: inSingles(writeDCRemoval), fields: []field{
		{"averageSize", "setAverageSize", "512", computed},
		{"cascadeSize", "setCascadeSize", "2", computed},
	}},
	"/comms/fft":        {args: args("dtype numBins inverse"), write: inSingles(writeFFT)},
	"/comms/freq_demod": {args: dtypeOnly, write: inSingles(writeFreqDemod)},
}

// inSingles serves doubles with blocks that work in 32-bit floats.
func inSingles(write func(*chain)) func(*chain) {
	return func(c *chain) {
		c.needsFloats()
		single := map[flow.Type]flow.Type{flow.F64: flow.F32, flow.CF64: flow.CF32}[c.dtype()]
		if single == 0 {
			write(c)
			return
		}
		c.notef(c.pos, "%s is computed in 32-bit floats", c.block)
		c.then("narrow", "convert", param("to", single))
		write(c)
		c.then("widen", "convert", param("to", c.streams["0"].item))
	}
}

func writeFreqDemod(c *chain) {
	c.then("", "fm_demod").because("in radians an item")
	c.gives(stream{c.dtype().Part(), c.in("0").rate})
}

func writeFFT(c *chain) {
	size := c.count("numBins")
	if p := c.then("", "fft", param("size", size)); c.flag("inverse") {
		p.set("inverse", true)
		c.then("unscale", "multiply_const", param("value", size)).because("Pothos does not divide by the size")
	}
	c.then("items", "vector_to_stream")
}

func writeIIR(c *chain) {
	taps := c.numbers("taps")
	n := len(taps) / 2
	if n == 0 || n > 3 || len(taps)%2 != 0 {
		c.refuse("taps")
		return
	}
	section := slices.Repeat([]value{number(0)}, 6)
	for i := range n {
		section[i], section[3+i] = number(real(taps[i])), number(real(taps[n+i]))
	}
	c.then("", "iir", param("sections", list([]value{list(section)})))
}

// writeDCRemoval takes a cascade of means from the oldest item of the first.
func writeDCRemoval(c *chain) {
	length := c.whole("averageSize", 1, 1<<24)
	late := port{part: c.add("late", "delay", param("items", length-1))}
	means := &chain{block: c.block}
	for range c.whole("cascadeSize", 1, 64) {
		means.then("mean", "moving_average", param("length", length))
	}
	p := c.add("", "subtract")
	c.link(late, port{p, "a"})
	c.link(means.last, port{p, "b"})
	if c.first.part == nil {
		c.inputs["0"] = []port{late, means.first}
	} else {
		c.link(c.last, means.first)
	}
	c.join(late, port{part: p})
}

// writeFIR keeps the items that Pothos does. That waits for a full history of
// K − 1 inputs and keeps the last of every M, so its first output is number
// (K − 1)·L + M − 1 of the interpolated stream.
func writeFIR(c *chain) {
	taps := c.numbers("taps")
	down, up := c.whole("decim", 1, mostTaps), c.whole("interp", 1, 65536)
	if len(taps) == 0 {
		c.wrong("taps", c.get("taps"), "a list of numbers")
		return
	}
	first := (len(taps)-1)/up*up + down - 1
	// Ours keeps multiples of M, so zeros go first until that output is one. Where
	// L and M share a factor none will do, and the filter keeps every item.
	zeros, decimate := 0, down
	for zeros < down && (first+zeros*up)%down != 0 {
		zeros++
	}
	if c.spend(zeros, c.pos); zeros == down {
		decimate = 1
	} else if zeros > 0 {
		c.then("phase", "delay", param("items", zeros)).because("so that the same items are kept as in Pothos")
		first += zeros * up
	}
	p := c.then("", "fir", param("taps", c.taps(taps)))
	if c.source != nil {
		p.comment = c.source.summary()
	}
	if decimate > 1 {
		p.set("decimate", decimate)
	}
	if up > 1 {
		p.set("interpolate", up)
	}
	if first >= decimate {
		c.then("settle", "skip", param("items", first/decimate)).because("Pothos gives nothing until the taps are full")
	}
	if decimate != down {
		c.then("decimate", "keep_one_in_n", param("n", down))
	}
	c.gives(stream{c.dtype(), c.in("0").rate * float64(up) / float64(down)})
}

// taps writes a list, with its designer's gain kept apart as a formula.
func (c *chain) taps(taps []complex128) value {
	c.spend(len(taps), c.pos)
	key, items := "real", make([]value, len(taps))
	if slices.ContainsFunc(taps, func(z complex128) bool { return imag(z) != 0 }) {
		key = "complex"
	}
	for i, z := range taps {
		if items[i] = number(real(z)); key == "complex" {
			items[i] = list([]value{items[i], number(imag(z))})
		}
	}
	v := list(items)
	if c.source != nil && !c.source.number("gain").is(1) {
		v.data = mapping{{"gain", c.source.number("gain")}, {key, v}}
	}
	v.pos = c.get("taps").pos
	return v
}

// band also reads files from before a designer's type and band were apart.
func (b *block) band() (band string, isSinc bool) {
	kind := b.text("type")
	if strings.HasSuffix(kind, "_PASS") || strings.HasSuffix(kind, "_STOP") {
		return kind, true
	}
	return b.text("band"), kind == "SINC"
}

func (b *block) summary() string {
	band, _ := b.band()
	edges := b.text("freqLower")
	if strings.Contains(band, "BAND") {
		edges += " to " + b.text("freqUpper")
	}
	return fmt.Sprintf("from %s: %s, %s Hz at %s S/s, %s window", b.id, band, edges, b.text("sampRate"), b.text("window"))
}

// design returns a designer's taps, before its gain. As in Pothos, the sinc is
// scaled to a sum of 1 before it is moved to its band and windowed, so a short
// filter passes less than 1. Our own designs scale last, and cannot stand in.
func (b *block) design() value {
	identity := list([]value{number(1)})
	band, isSinc := b.band()
	shape := b.text("window")
	var beta float64
	if given := b.numbers("windowArgs"); len(given) > 0 {
		beta = real(given[0])
	}
	n, rate := b.whole("numTaps", 1, mostTaps), b.real("sampRate")
	weights, err := window.Make(cmp.Or(map[string]string{"rectangular": "none"}[shape], shape), n, true, beta)
	low, high := b.real("freqLower")/rate, 0.5
	if strings.Contains(band, "BAND") {
		high = b.real("freqUpper") / rate
	}
	centre, width := (low+high)/2, (high-low)/2
	isComplex := strings.HasPrefix(band, "COMPLEX_")
	switch {
	case !isSinc:
		b.refuse("type")
	case err != nil || shape == "flattop": // whose coefficients are not ours
		b.refuse("window")
	case band == "LOW_PASS":
		centre, width = 0, low
	case band == "HIGH_PASS":
		centre, width = 0.5, 0.5-low
	case !slices.Contains([]string{"BAND_PASS", "BAND_STOP"}, strings.TrimPrefix(band, "COMPLEX_")):
		b.refuse("band")
	case n%2 == 0:
		b.wrong("numTaps", b.get("numTaps"), "odd for a band")
	}
	if b.absent || !b.spend(n, b.pos) {
		return identity
	}
	if !(low < high && high <= 0.5 && (low > 0 || isComplex && low > -0.5)) {
		b.wrong("freqLower", b.get("freqLower"), "within half the sample rate, and below freqUpper for a band")
		return identity
	}
	sinc, sum := make([]float64, n), 0.0
	middle := float64(n-1) / 2
	for i := range sinc {
		sinc[i] = design.Sinc(2 * width * (float64(i) - middle))
		sum += sinc[i]
	}
	taps := make([]value, n)
	for i := range taps {
		z := cmplx.Rect(sinc[i]/sum, 2*math.Pi*centre*(float64(i)-middle))
		switch band {
		case "HIGH_PASS":
			z = complex(sinc[i]/sum*float64(1-2*(i%2)), 0)
		case "BAND_PASS", "BAND_STOP":
			z = complex(2*real(z), 0)
		}
		if strings.HasSuffix(band, "STOP") {
			if z = -z; float64(i) == middle {
				z++
			}
		}
		taps[i] = value{data: complex(single(real(z)*weights[i]), single(imag(z)*weights[i]))}
	}
	return list(taps)
}

// single keeps the digits that matter in a 32-bit float.
func single(x float64) float64 {
	x, _ = strconv.ParseFloat(strconv.FormatFloat(x, 'g', -1, 32), 64)
	return x
}
