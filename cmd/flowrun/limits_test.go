//go:build linux

package main

import (
	"fmt"
	"os"
	"strings"
	"testing"
)

// under has the shell set the process's limits, given as arguments of ulimit.
func (p *process) under(limits ...string) *process {
	p.Args = append([]string{"sh", "-c", "ulimit " + strings.Join(limits, " && ulimit ") + ` && exec "$@"`, "sh"}, p.Args...)
	p.Path = "/bin/sh"
	return p
}

// numbered repeats a format, which is given each number and the next.
func numbered(n int, format string) string {
	var s strings.Builder
	for i := range n {
		fmt.Fprintf(&s, format, i, i+1)
	}
	return s.String()
}

// inARow puts n of a block between an endless source and a sink.
func inARow(format string, n int, block string) string {
	return "blocks:\n  in: {type: signal_source, rate: 1M, format: '" + format + "'}\n  out: {type: null_sink}\n" +
		numbered(n, "  b%[1]d: {"+block+"}\n") + "connect:\n  - in -> " + numbered(n, "b%[1]d -> ") + "out\n"
}

func TestPastEachLimitTheRefusalIsQuick(t *testing.T) {
	const ports = "ports: {inputs: {in: a}, outputs: {out: a}}\n"
	block := func(text string) string { return inARow("f32", 1, text) }
	kernel := func(rest string) string {
		return block("type: opencl_kernel, code: 'kernel void k(global const float* a, global float* b, global float* s) {}', " + rest)
	}
	source := func(name string) string { return block("type: opencl_kernel, source: " + name) }
	recording := func(name string) string { return strings.Replace(copying, "${input}", name, 1) }
	files := []string{
		"tokens.cl", strings.Repeat(";", 1<<20+1), "self.cl", `#include "self.cl"`, "zero.cl", `#include "/dev/zero"`,
		"macros.cl", "#define A0 ;\n" + numbered(60, "#define A%[2]d A%[1]d A%[1]d\n") + "A60", "empty.h", "", "many.cl", strings.Repeat("#include \"empty.h\"\n", 5000),
		"many.sigmf-meta", strings.Repeat("{},", 2_000_001), "huge.sigmf-meta", "", "huge.cl", "", "twice20.yaml", ports + "blocks: {a: {type: copy}}",
	}
	for i := range 40 {
		files = append(files, fmt.Sprintf("deep%d.yaml", i), fmt.Sprintf("%sblocks: {a: {type: deep%d.yaml}}", ports, i+1))
	}
	for i := range 20 {
		files = append(files, fmt.Sprintf("twice%d.yaml", i), fmt.Sprintf("%sblocks: {a: {type: twice%d.yaml}, b: {type: twice%[2]d.yaml}}", ports, i+1))
	}
	f := newFolder(t, files...)
	f.must(os.Truncate(f.path("huge.cl"), 1<<36))
	f.must(os.Truncate(f.path("huge.sigmf-meta"), 1<<36))
	f.must(os.Symlink("/dev/zero", f.path("zero.yaml")))
	refuses := func(want string, args ...string) {
		t.Helper()
		p := f.command(args...).under("-d 1048576", "-t 5") // 1 GiB, and seconds of CPU
		if p.ends(exitRefused, want); strings.Contains(p.stderr.String(), "goroutine ") {
			t.Errorf("a crash, not a refusal:\n%.500s", &p.stderr)
		}
	}
	refuses("limit of 8 MiB", "/dev/zero")
	refuses("limit of 8 MiB", "import", "/dev/zero")
	for _, c := range [][2]string{
		{"limit of 8 MiB", block("type: zero.yaml")},
		{"limit of 1000000 lines", strings.Repeat("- a\r", 600_000)},
		{"limit of 1000000 lines", strings.Repeat("[[[[]]]],", 300_000)},
		{"limit of 64 levels", "vars: " + strings.Repeat("[", 70) + strings.Repeat("]", 70)},
		{"limit of 64 levels", `{"blocks": ` + strings.Repeat("[", 1_000_000)}, // Pothos's
		{"limit of 4000000 values", "vars:\n  v0: &v0 [1]\n" + numbered(60, "  v%[2]d: &v%[2]d [*v%[1]d, *v%[1]d]\n")},
		{"limit of 4000000 values", "vars:\n  v0: ab\n" + numbered(60, "  v%[2]d: ${v%[1]d}${v%[1]d}\n") + block("type: copy")},
		{"limit of 1000 characters", block("type: head, items: '${" + strings.Repeat("(", 100_000) + "}'")},
		{"limit of 32 levels", block("type: deep0.yaml")},
		{"limit of 10000 blocks", block("type: twice0.yaml")},
		{"limit of 100000 ports", inARow("f32", 1000, "type: interleave, ports: 1024")},
		{"stopped after 100 faults", block("type: interleave, ports: 1024") + numbered(20_000, "  - in -> b0.x%[1]d\n")},

		{"not a regular file", source("/dev/zero")},
		{"not a regular file", source("zero.cl")},
		{"limit of 4 MiB", source("huge.cl")},
		{"limit of 1048576 tokens", source("tokens.cl")},
		{"more than 1048576 tokens", source("macros.cl")},
		{"more than 32 deep", source("self.cl")},
		{"4096 files", source("many.cl")},
		{"in memory, whose limit is 512 MiB", recording("huge.sigmf-meta")},
		{"in memory, whose limit is 512 MiB", recording("many.sigmf-meta")},

		{"limit of 1 GiB a port", kernel("state: {s: 1}, history: 1Gi")},
		{"limit of 1 GiB a port", kernel("state: {s: 1}, consume: 1Gi")},
		{"which is 1 GiB", kernel("state: {s: 1e18}")},
		{"which is 1 GiB", kernel("scratch: {s: 1e18}")},
		{"1 to 1073741824 work-items", kernel("state: {s: 1}, work_items: [4Gi, 4Gi, 4Gi]")},
		{"1 to 67108864 elements", inARow("f32[4294967296]", 1, "type: copy")},
		{"limit of 1048576", block("type: fir, taps: {lowpass: 100k, transition: 1e-9}")},
		{"1048576", block("type: fir, taps: {lowpass: 100k, count: 1e18}")},
		{"maximum, 16777216", block("type: fft, size: 1Gi")},
		{"maximum, 1048576", block("type: channelizer, channels: 1Gi")},
		{"a factor of 1e+30", inARow("f32", 100, "type: keep_one_in_n, n: 1M")},
		{"over the limit of 512 MiB on this machine", inARow("f32[67108864]", 40, "type: copy")},
		{"over the limit of 512 MiB on this machine", inARow("f32", 100, "type: moving_average, length: 16Mi")},
	} {
		f.must(os.WriteFile(f.path("t.yaml"), []byte(c[1]), 0o666))
		refuses(c[0], "t.yaml", "--device", "cpu")
	}
	f.must(os.WriteFile(f.path("t.yaml"), []byte(endless), 0o666))
	refuses("a smaller --chunk", "t.yaml", "--device", "cpu", "--chunk", "1e18", "--set", "output=/dev/null")
}
