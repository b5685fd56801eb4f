//go:build linux

package main

import (
	"strings"
	"testing"
)

func TestInfo(t *testing.T) {
	f := newFolder(t,
		"g001_433.92M_250k.cu8", strings.Repeat("x", 1001),
		"plain.bin", "12345678",
		"alone.sigmf-meta", `{"global": {"core:datatype": "ri16_le", "core:num_channels": 2, "core:sample_rate": 48000}}`,
	)
	wantParts(t, f.command("info", "g001_433.92M_250k.cu8").ends(0, "ignored 1 byte").stdout.String(),
		"cu8", "250000 Hz", "433.92 MHz", "500 items, 0.002 s")
	wantParts(t, f.command("info", "plain.bin", "--format", "cs16", "--rate", "1k", "--json").ends(0).stdout.String(),
		`"type": "ci16"`, `"items": 2`, `"seconds": 0.002`)
	wantParts(t, f.command("info", "alone.sigmf-meta").ends(0, "alone.sigmf-data, which is missing").stdout.String(),
		"i16[2] (2 channels)", "48000 Hz", "length       unknown")
	f.command("info", "plain.bin").ends(2, "--format")
	f.command("info", "plian.bin").ends(2, `did you mean "plain.bin"?`)
}
