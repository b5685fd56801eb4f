//go:build linux

package main

import (
	"strings"
	"testing"

	"github.com/flowrun/flowrun/flow/flowtest"
)

func TestACrashedDriverPointsToSanitize(t *testing.T) {
	flowtest.Device(t)
	for body, crashes := range map[string]bool{
		"out[i] = in[i];":       false,
		"out[i << 40] = in[i];": true,
		"volatile uchar stack[1 << 28]; stack[i] = in[i]; out[i] = stack[in[i]];": true,
	} {
		code := "kernel void k(global const uchar *in, global uchar *out) { long i = get_global_id(0); " + body + " }"
		f := newFolder(t, "in.u8", counting, "t.yaml", throughKernel(`  k: {type: opencl_kernel, code: "`+code+`"}`, "k"))
		p := f.command("t.yaml", "--device", "cl-cpu")
		err := p.Run()
		if (err != nil) != crashes || strings.Contains(p.stderr.String(), "--sanitize") != crashes {
			t.Errorf("%s: %v\n%s", body, err, &p.stderr)
		}
	}
}
