//go:build linux

package main

import (
	"path/filepath"
	"strings"
	"testing"
)

func TestAKernelPrintsToStandardError(t *testing.T) {
	f := newFolder(t)
	example, err := filepath.Abs("../../examples/kernels/printf.yaml")
	f.must(err)
	p := f.command(example, "--set", "output=-").ends(0, "item 0 is", "item 4 is")
	if items := p.stdout.String(); strings.Contains(items, "item") || strings.Count(items, "\n") != 8 {
		t.Errorf("standard output has:\n%s", items)
	}
	wantParts(t, f.command("plan", example).ends(0).stdout.String(), "opencl_kernel")
}

func TestADriverPrintsNoRemarksOnGeneratedCode(t *testing.T) {
	t.Setenv("FLOWRUN_CACHE_DIR", t.TempDir())
	t.Setenv("POCL_CACHE_DIR", t.TempDir())
	f := newFolder(t, "t.yaml", `
blocks:
  in:  {type: signal_source, device: cpu}
  map: {type: opencl_map, expr: "n % 48"}
  out: {type: null_sink}
connect: in -> map -> out`)
	if printed := f.command("check", "t.yaml").ends(0).stderr.String(); strings.Contains(printed, "warning") {
		t.Errorf("standard error has:\n%s", printed)
	}
}
