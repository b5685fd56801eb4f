//go:build linux

package main

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/flowrun/flowrun/flow"
)

const copying = `vars: {input: "-", output: "-"}
blocks:
  in: {type: file_source, path: "${input}", format: f32}
  out: {type: file_sink, path: "${output}"}
connect: [in -> out]
`

const endless = `vars: {output: "-"}
blocks:
  in: {type: signal_source, wave: constant, format: f32, rate: 1M}
  out: {type: file_sink, path: "${output}"}
connect: [in -> out]
`

// through puts a block between the two of a topology.
func through(topology, block string) string {
	return strings.Replace(topology, "connect: [in -> out]", "  mid: {"+block+"}\nconnect: [in -> mid -> out]", 1)
}

// ramp is n floats: 0, step, 2·step…
func ramp(n int, step float32) string {
	items := make([]float32, n)
	for i := range items {
		items[i] = float32(i) * step
	}
	return string(flow.Cast[uint8](items))
}

func TestStdinToStdoutThroughAKernel(t *testing.T) {
	f := newFolder(t, "sub/t.yaml", through(copying, "type: opencl_kernel, source: scale.cl, args: {gain: 2}"), "sub/scale.cl", scaleKernel)
	const items = 100_003
	for mode, moved := range map[string]uint64{"mapped": 0, "staged": 4 * items} {
		p := f.command("run", "sub/t.yaml", "--device=cl-cpu", "--transfer", mode, "--chunk", "4Ki", "--latency", "20 ms", "--no-fuse", "--stats", "s.json")
		p.Stdin = strings.NewReader(ramp(items, 1))
		if p.ends(0, "done: 100k items").stdout.String() != ramp(items, 2) {
			t.Errorf("%s: wrong output", mode)
		}
		stats := f.stats("s.json")
		wantParts(t, p.stderr.String(), stats.Blocks["mid"].Device)
		if e := stats.Edges; stats.Blocks["out"].ItemsIn != items || e[0].BytesUploaded != moved || e[1].BytesDownloaded != moved {
			t.Errorf("%s: %+v", mode, stats)
		}
		if strings.ContainsAny(p.stderr.String(), "\r\x1b") {
			t.Errorf("terminal codes in a log: %q", &p.stderr)
		}
	}
}

func TestLeftoverBytesAndPathsFromSet(t *testing.T) {
	const name = `a, b: "é" ${x}.bin`
	f := newFolder(t, "sub/t.yaml", copying, name, ramp(9268, 1)+"abc")
	f.command("sub/t.yaml", "--set", "input="+name, "--set=output=o=1.bin").ends(0, "warning: in: ", "3 bytes")
	if f.read("o=1.bin") != ramp(9268, 1) {
		t.Error("wrong output")
	}
}

func TestFullDisk(t *testing.T) {
	f := newFolder(t, "endless.yaml", endless, "short.yaml", through(endless, "type: head, items: 100"))
	for _, name := range []string{"endless", "short"} {
		f.command(name+".yaml", "--set", "output=/dev/full", "--stats", name+".json").ends(exitFailed, "/dev/full", "no space")
		if f.stats(name + ".json").Blocks["in"].ItemsOut == 0 {
			t.Errorf("%s: no counters after a failure", name)
		}
	}
	f.command("short.yaml", "--stats", "/dev/full").ends(exitFailed, "--stats", "no space")
}

func TestClosedStdout(t *testing.T) {
	f := newFolder(t, "host.yaml", endless, "kernel.yaml", through(endless, "type: opencl_kernel, source: scale.cl, args: {gain: 2}"), "scale.cl", scaleKernel)
	for _, arg := range []string{"host.yaml", "kernel.yaml", "blocks"} {
		r, w := f.pipe()
		f.must(r.Close())
		p := f.command(arg)
		p.Stdout = w
		if p.ends(exitFailed, "pipe"); strings.Count(p.stderr.String(), "\n") > 3 {
			t.Errorf("not a plain message:\n%s", &p.stderr)
		}
	}
}

func (f folder) pipe() (r, w *os.File) {
	r, w, err := os.Pipe()
	f.must(err)
	f.Cleanup(func() { r.Close(); w.Close() })
	return r, w
}

func TestDurationDrains(t *testing.T) {
	f := newFolder(t, "t.yaml", through(endless, "type: throttle"))
	p := f.command("t.yaml", "--duration", "0.2", "--stats", "s.json").ends(0)
	if made := f.stats("s.json").Blocks["in"].ItemsOut; made == 0 || uint64(p.stdout.Len()) != 4*made {
		t.Errorf("%d items made, %d bytes written", made, p.stdout.Len())
	}
}

func TestWithoutOpenCL(t *testing.T) {
	f := newFolder(t, "host.yaml", through(copying, "type: multiply_const, value: 3"),
		"kernel.yaml", through(copying, "type: opencl_kernel, source: scale.cl, args: {gain: 2}"), "scale.cl", scaleKernel)
	bare := func(args ...string) *process {
		p := f.command(args...)
		p.Env = slices.Concat(os.Environ(), []string{"OCL_ICD_VENDORS=" + t.TempDir(), "OCL_ICD_FILENAMES="})
		p.Stdin = strings.NewReader(ramp(1000, 1))
		return p
	}
	if bare("host.yaml").ends(0, "host").stdout.String() != ramp(1000, 3) {
		t.Error("wrong output")
	}
	bare("kernel.yaml").ends(exitRefused, "kernel.yaml:5:", "pocl")
	bare("host.yaml", "--device", "gpu").ends(exitRefused, "OpenCL")
	if got := bare("devices", "--json").ends(0, "pocl-opencl-icd").stdout.String(); got != "[]\n" {
		t.Errorf("devices: %q", got)
	}
}
