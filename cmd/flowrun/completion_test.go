//go:build linux

package main

import (
	"strings"
	"testing"
)

func TestCompletion(t *testing.T) {
	f := newFolder(t, "radio.yaml", "\ufeffVars:\r\n  gain: 2 # linear\r\n  input:\r\n", "broken.yaml", "vars: [", "readme.txt", "", "air/a.cu8", "")
	// The last line is cobra's directive: 2 adds no space, 4 offers no files, 8 only these extensions, and 16 only folders.
	for line, want := range map[string]string{
		"r":                                   "run\t…\nradio.yaml\n:4",
		"air/":                                "yaml\nyml\njson\n:8",
		"check ":                              "yaml\nyml\njson\n:8",
		"check radio.yaml ":                   ":4",
		"radio.yaml --set ":                   "gain=\t2  # linear\ninput=\n:6",
		"batch radio.yaml --each ":            "gain=\t2  # linear\ninput=\n:6",
		"radio.yaml --set input=a":            "input=air/\n:2",
		"run radio.yaml --set input=air/":     "input=air/a.cu8\n:0",
		"broken.yaml --set ":                  ":6",
		"run absent.yaml --set ":              ":6",
		"run --set ":                          ":6",
		"radio.yaml --transfer ":              "auto\nmapped\nstaged\n:4",
		"plan radio.yaml --format ":           "dot\njson\ntext\n:4",
		"examples fm ":                        ":16",
		"blocks --plugin-dir ":                ":16",
		"info x --format ":                    "f32\nf64\n…\ncu8\n",
		"radio.yaml --device ":                "auto\ngpu\ncpu\ncl-cpu\n0:0\t…:4",
		"devices --device ":                   "gpu\ncl-cpu\n0:0\t…:4",
		"examples ":                           "adsb\tAircraft…\nhits\t",
		"blocks --plugin-dir no-such-folder ": "…\nfir\t",
	} {
		got := f.command(append([]string{"__complete"}, strings.Split(line, " ")...)...).ends(0).stdout.String()
		start, rest, open := strings.Cut(want, "…")
		if !strings.HasPrefix(got, start) || !strings.Contains(got, rest) || !open && got != want+"\n" {
			t.Errorf("flowrun %s<Tab> gives %q, want %q", line, got, want)
		}
	}
}
