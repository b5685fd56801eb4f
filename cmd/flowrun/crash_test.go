//go:build linux

package main

import (
	"testing"

	"github.com/flowrun/flowrun/flow/flowtest"
)

func TestACrashedDriverPointsToSanitize(t *testing.T) {
	flowtest.Device(t)
	for _, stray := range []string{"out[i << 40] = in[i];", "out[i] = in[-(i << 40)];"} {
		code := "kernel void k(global const uchar *in, global uchar *out) { long i = get_global_id(0); " + stray + " }"
		f := newFolder(t, "in.u8", counting, "t.yaml", throughKernel(`  k: {type: opencl_kernel, code: "`+code+`"}`, "k"))
		f.command("t.yaml", "--device", "cl-cpu").ends(1, "crashed", "--sanitize")
	}
}
