//go:build linux

package main

import (
	"image/png"
	"math"
	"math/cmplx"
	"strings"
	"testing"

	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/flow/flowtest"
)

func TestSpectrumShowsWhereAndWhen(t *testing.T) {
	// A tone at a quarter of the rate, in the first half of the time.
	x := flowtest.Noise[complex64](1<<16, 1)
	for i := range x {
		if x[i] *= 1e-3; i < len(x)/2 {
			x[i] += complex64(cmplx.Rect(0.5, math.Pi/2*float64(i)))
		}
	}
	f := newFolder(t, "tone.cf32", string(flow.Cast[byte](x)))
	f.command("spectrum", "tone.cf32", "--rate", "1M", "--size", "64", "-o", "out.PNG").ends(0)
	picture, err := png.Decode(strings.NewReader(f.read("out.PNG")))
	f.must(err)
	size := picture.Bounds().Size()
	brightAt := func(height float64) (at float64) { // within the waterfall
		for x := size.X / 10; x < size.X*88/100; x++ {
			if r, g, _, _ := picture.At(x, int(height*float64(size.Y))).RGBA(); r > 0xe000 && g > 0xe000 {
				at = float64(x) / float64(size.X)
			}
		}
		return at
	}
	if early, late := brightAt(0.5), brightAt(0.8); math.Abs(early-0.71) > 0.03 || late != 0 {
		t.Errorf("the tone is %.2f of the way across early on, and %.2f later", early, late)
	}
}

func TestSpectrumRefusals(t *testing.T) {
	f := newFolder(t, "a.cu8", strings.Repeat("ab", 500), "a.bin", "abcd", "raw.png", strings.Repeat("ab", 500), "old.png", "old")
	f.command("spectrum", "a.cu8").ends(2, "-o spectrum.png")
	f.command("spectrum", "a.bin", "-o", "old.png").ends(2, "--format")
	f.command("spectrum", "a.cu8", "-o", "old.png", "--channel", "1").ends(2, "from 0 to 0")
	f.command("spectrum", "a.cu8", "-o", "old.png", "--window", "haming").ends(2, "hamming")
	f.command("spectrum", "a.cu8", "-o", "old.png", "--size", "512").ends(1, "smaller --size")
	f.command("spectrum", "a.cu8", "-o", "absent/out.png").ends(2, "absent")
	f.command("spectrum", "raw.png", "--format", "cu8", "-o", "raw.png").ends(2, "raw.png")
	if f.read("old.png") != "old" || len(f.read("raw.png")) != 1000 {
		t.Error("a refused run wrote its picture")
	}
}
