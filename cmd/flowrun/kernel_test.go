//go:build linux

package main

import (
	"os"
	"strings"
	"testing"
)

const twoKernels = `#include "size.h"
kernel void shift(global const uchar *in, global uchar *out, uchar by, uint n_items) {
  out[get_global_id(0)] = in[get_global_id(0)] + by;
}
kernel __attribute__((reqd_work_group_size(SIZE, 1, 1)))
void flip(global const T *x, global T *y, constant float *table) {
  local T stage[SIZE];
  stage[get_local_id(0)] = x[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  y[get_global_id(0)] = stage[SIZE - 1 - get_local_id(0)] * table[0];
}
`

func words(text string) string { return strings.Join(strings.Fields(text), " ") }

func TestKernelShowsAndDumps(t *testing.T) {
	f := newFolder(t, "k.cl", twoKernels, "size.h", "#define SIZE 16\n", "in.u8", "HAL",
		"t.yaml", throughKernel("  k: {type: opencl_kernel, source: k.cl, binary: k.bin, kernel: shift, defines: {T: float2}, args: {by: 1}}", "k"))
	page := f.command("kernel", "k.cl", "-D", "T=float2", "--device", "cl-cpu", "--dump-binary", "k.bin").ends(0).stdout.String()
	wantParts(t, words(page), "kernel shift in global const uchar* input of u8 out global uchar* output of u8 by uchar parameter", "n_items uint filled",
		"kernel flip x global const float2* input of cf32", "args: {table: [", "requires 16 x 1 x 1", "local memory: 128 of", "private memory: ", "work-group: at most ")

	f.must(os.WriteFile(f.path("k.cl"), []byte(strings.Replace(twoKernels, "+ by", "- by", 1)), 0o666)) // so only the binary adds
	if f.command("t.yaml", "--device", "cl-cpu").ends(0); f.read("out.u8") != "IBM" {
		t.Errorf("the binary gave %q", f.read("out.u8"))
	}

	p := f.withoutDevices("kernel", "k.cl", "-D", "T=float").ends(0, "only the signatures")
	wantParts(t, p.stdout.String(), "input of f32")
}

func TestKernelRefusals(t *testing.T) {
	f := newFolder(t, "k.cl", twoKernels, "size.h", "#define SIZE 16\n", "none.cl", "int f(void) { return 1; }\n",
		"bad.cl", "kernel void k(global float *out) {\n  out[0] = missing;\n}\n")
	f.command("kernel", "absent.cl").ends(2, "absent.cl")
	f.command("kernel", "none.cl").ends(2, "defines no kernel")
	f.command("kernel", "bad.cl").ends(2, "bad.cl:2:12")
	f.command("kernel", "k.cl", "--device", "abacus").ends(2, `no OpenCL device matches "abacus"`)
	f.command("kernel", "k.cl", "--dump-binary", "size.h").ends(2, "--dump-binary")
	f.withoutDevices("kernel", "k.cl", "--dump-binary", "k.bin").ends(2, "there is none")
}
