//go:build linux

package main

import (
	"fmt"
	"os"
	"strings"
	"testing"
)

// counting is 1000 bytes, which the chunks of 300 below do not divide.
var counting = strings.Repeat("0123456789", 100)

func throughKernel(blocks, chain string) string {
	return fmt.Sprintf("blocks:\n  in: {type: file_source, path: in.u8, format: u8}\n  out: {type: file_sink, path: out.u8}\n%s\nconnect: [in -> %s -> out]\n", blocks, chain)
}

func TestSanitizeFinds(t *testing.T) {
	const file = `#include "my helpers.h"
kernel void k(global const uchar *in, global uchar *out MORE) {
  size_t i = get_global_id(0);
  %s
}
`
	for name, c := range map[string]struct{ line, params, want string }{
		"past the input":     {"out[i] = in[i + 1];", "", `k.cl:4:12: block "k": out-of-range read of 1 bytes, past the end of global`},
		"before the history": {"out[i] = in[i - 1];", ", history: 2", `k.cl:4:12: block "k": out-of-range read of 1 bytes, before the start`},
		"past the history":   {"out[i] = in[i + 3];", ", history: 2", `k.cl:4:12: block "k": out-of-range read`},
		"past the output":    {"out[i + 1] = in[i];", "", `k.cl:4:14: block "k": out-of-range write of 1 bytes, past the end`},
		"in the last chunk":  {"out[i] = in[i + (n_items < 300)];", ", defines: {MORE: ', uint n_items'}", `k.cl:4:12: block "k": out-of-range read`},
		"with counts": {
			"n[i] = 1; out[i + (n_items < 300)] = in[i];", ", counts: n, defines: {MORE: ', global uint *n, uint n_items'}",
			`k.cl:4:38: block "k": out-of-range write`,
		},
		"in a header": {"out[i] = next(in, i);", "", `my helpers.h:2:10: block "k": out-of-range read`},
		"a race":      {"out[0] += in[i];", "", `k.cl:4:10: block "k": data race in global memory`},
	} {
		t.Run(name, func(t *testing.T) {
			source := fmt.Sprintf(file, c.line)
			if !strings.Contains(c.params, "MORE") {
				source = strings.Replace(source, "MORE", "", 1)
			}
			f := newFolder(t, "sub dir/in.u8", counting, "sub dir/k.cl", source,
				"sub dir/my helpers.h", "inline uchar next(global const uchar *restrict p, size_t i) {\n  return p[i + 1];\n}\n",
				"sub dir/t.yaml", throughKernel("  k: {type: opencl_kernel, source: k.cl"+c.params+"}", "k"))
			f.command("--sanitize", f.path("sub dir/t.yaml"), "--chunk", "300").ends(1, f.path("sub dir/")+"/"+c.want, "findings under Oclgrind: 1\n")
		})
	}
}

func TestSanitizeNamesEachBlock(t *testing.T) {
	f := newFolder(t, "in.u8", counting, "k.cl", "kernel void k(global const uchar *in, global uchar *out) {\n out[get_global_id(0)] = in[get_global_id(0) + 1];\n}",
		"t.yaml", throughKernel(`  good: {type: opencl_kernel, source: k.cl, history: 1}
  bad: {type: opencl_kernel, source: k.cl}
  inline:
    type: opencl_kernel
    code: |
      kernel void k(global const uchar *in, global uchar *out) {
        out[get_global_id(0)] = in[get_global_id(0) + 1];
      }`, "good -> bad -> inline"))
	f.command("run", "t.yaml", "--sanitize", "--chunk", "100").ends(1, `k.cl:2:26: block "bad"`, `t.yaml:10:33: block "inline"`, "findings under Oclgrind: 2\n")
}

func TestSanitizeLeavesACleanRunAlone(t *testing.T) {
	f := newFolder(t, "in.u8", counting, "k.cl", `inline uchar most(uchar a, uchar b) { return a > b ? a : b; }
kernel void k(global const uchar *in, global uchar *out, global uchar *seen) {
  size_t i = get_global_id(0);
  out[i] = most(in[i], in[i + 2]) + seen[0];
}`, "t.yaml", throughKernel(`  k: {type: opencl_kernel, source: k.cl, history: 2, state: {seen: 1}, device: cl-cpu}
  float: {type: convert, to: f32}
  half: {type: opencl_map, expr: x / 2}
  back: {type: convert, to: u8}`, "k -> float -> half -> back"))
	want := make([]byte, len(counting))
	for i, padded := 0, "\x00\x00"+counting; i < len(want); i++ {
		most := max(padded[i], padded[i+2])
		want[i] = 64 + most/2 + most%2*(most/2%2) // a half rounds to even
	}
	for _, device := range []string{"auto", "gpu"} {
		f.command("--sanitize", "t.yaml", "--chunk", "300", "--device", device).ends(0, "Oclgrind found nothing")
		if got := f.read("out.u8"); got != string(want) {
			t.Errorf("--device %s: got %q, want %q", device, got, want)
		}
	}
}

func TestSanitizeRefusals(t *testing.T) {
	f := newFolder(t)
	f.command("--sanitize", "absent.yaml").ends(2, "absent.yaml")
	f.command("--sanitize", "--watch", "t.yaml").ends(2, "--watch")
	p := f.command("--sanitize", "t.yaml")
	p.Env = append(os.Environ(), "PATH="+f.dir)
	p.ends(2, "apt install oclgrind")
}
