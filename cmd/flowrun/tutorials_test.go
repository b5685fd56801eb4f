//go:build linux

package main

import (
	"cmp"
	"math"
	"math/cmplx"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/flowrun/flowrun/flow"
)

// followTutorial does what a page of the manual says. A topology is saved under
// the name in its first line, or run at once if it has none. A command must
// succeed, and print each line that the page shows after it.
func (f folder) followTutorial(page string) {
	text, err := os.ReadFile("../../docs/" + page)
	f.must(err)
	shell := func(command string) string {
		cmd := exec.CommandContext(f.Context(), "sh", "-ec", command)
		cmd.Dir, cmd.Env = f.dir, append(os.Environ(), "PATH="+filepath.Dir(binary)+":"+os.Getenv("PATH"))
		out, err := cmd.CombinedOutput()
		if err != nil {
			f.Fatalf("%s: %v\n%s", command, err, out)
		}
		return string(out)
	}
	for _, fenced := range regexp.MustCompile("(?ms)^```(\\w*)\n((?:# (\\S+)\n)?.*?)^```").FindAllStringSubmatch(string(text), -1) {
		switch language, body, name := fenced[1], fenced[2], fenced[3]; {
		case language == "yaml" && strings.Contains(body, "connect:"):
			f.must(os.WriteFile(f.path(cmp.Or(name, "unnamed.yaml")), []byte(body), 0o666))
			if name == "" {
				shell("flowrun unnamed.yaml")
			}
		case language == "sh":
			shell(body)
		case language == "console":
			printed := ""
			for line := range strings.Lines(body) {
				if command, ok := strings.CutPrefix(line, "$ "); ok {
					printed = shell(command)
				} else {
					wantParts(f.T, printed, line)
				}
			}
		}
	}
}

// wantTone checks the amplitude of 1 kHz in the last half second of a float WAV file of 48 kHz.
func (f folder) wantTone(name string, want float64) {
	file := []byte(f.read(name))
	var sum complex128
	for n, x := range flow.Cast[float32](append([]byte(nil), file[len(file)-4*24_000:]...)) {
		sum += cmplx.Rect(float64(x), 2*math.Pi*float64(n)/48)
	}
	if got := cmplx.Abs(sum) / 12_000; math.Abs(got-want) > 0.01 {
		f.Errorf("%s has a tone of %.3f, want %.3f", name, got, want)
	}
}

func TestTutorialFirstReceiver(t *testing.T) {
	f := newFolder(t)
	f.followTutorial("first-receiver.md")
	f.wantTone("voice.wav", 0.6)
	wantParts(t, f.read("band.png")[:4], "PNG")
}

func TestTutorialDesigningAFilter(t *testing.T) {
	// A second of a station 250 kHz up, with a tone of 1 kHz at half the full deviation.
	capture := make([]byte, 0, 2*2_400_000)
	for n := range 2_400_000 {
		turn := 2 * math.Pi * float64(n) / 2.4e6
		im, re := math.Sincos(250e3*turn + 37.5*math.Sin(1e3*turn))
		capture = append(capture, byte(128+100*re), byte(128+100*im))
	}
	f := newFolder(t, "capture.cu8", string(capture))
	f.followTutorial("filters.md")
	f.wantTone("audio.wav", 0.5/math.Hypot(1, 2*math.Pi*1e3*50e-6))
	wantParts(t, f.read("response.png")[:4], "PNG")
}
