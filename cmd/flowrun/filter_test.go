//go:build linux

package main

import (
	"image/png"
	"strings"
	"testing"
)

func TestFilterFigures(t *testing.T) {
	f := newFolder(t)
	flags := f.command("filter", "--rate", "2.4M", "--lowpass", "100k", "--transition", "20k", "-o", "a.PNG").ends(0).stdout.String()
	wantParts(t, flags, "437 real taps at 2.4MS/s", "218 items", "109.9kHz to 1.2MHz, 59.8 dB down")
	if text := f.command("filter", "--rate", "2.4 MHz", "{lowpass: 100k, transition: 2e4}").ends(0).stdout.String(); text != flags {
		t.Errorf("as text:\n%sas flags:\n%s", text, flags)
	}
	_, err := png.Decode(strings.NewReader(f.read("a.PNG")))
	f.must(err)

	wantParts(t, f.command("filter", "--rate", "48k", "--complex-bandpass", "-3k, -1k", "-o", "b.svg").ends(0).stdout.String(), "complex taps", "-3kHz to -1kHz")
	wantParts(t, f.read("b.svg"), "<svg", "imaginary")
	wantParts(t, f.command("filter", "--list", "{complex: [1, [0, 2]], gain: 2}").ends(0).stdout.String(), "[[2, 0], [0, 4]]")
}

func TestFilterRefusals(t *testing.T) {
	f := newFolder(t)
	f.command("filter").ends(exitRefused, "Usage")
	f.command("filter", "--lowpass", "1k").ends(exitRefused, "--rate")
	f.command("filter", "--rate", "1k", "--lowpass", "1k").ends(exitRefused, "half the rate")
	f.command("filter", "[0]").ends(exitRefused, "every tap is 0")
	f.command("filter", "[1]", "--gain", "2").ends(exitRefused, "both as text and as flags")
	f.command("filter", "[1]", "-o", "a.txt").ends(exitRefused, ".png or .svg")
	f.command("filter", "[1]", "-o", "missing/a.svg").ends(exitFailed, "missing/a.svg")
}
