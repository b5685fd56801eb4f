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
