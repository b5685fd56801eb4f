package opencl_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/flowrun/flowrun/blocks/opencl"
	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/internal/testing/programtest"
)

func expectFaults(t *testing.T, err error, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v\nwant %q", err, want)
		}
	}
}

// blamed places faults as if the block had been written in a topology.
func blamed(err error) error {
	node := flow.Node{Name: "k", Pos: flow.Position{File: "t.yaml", Line: 1}, ParamPos: map[string]flow.Position{}}
	for i, param := range []string{"source", "kernel", "args", "args.gian", "args.length", "state", "local_size", "work_items", "defines", "options"} {
		node.ParamPos[param] = flow.Position{File: param, Line: 2 + i}
	}
	node.ParamPos["code"] = flow.Position{File: "t.yaml", Line: 20, Column: 7}
	return node.Blame(err)
}

func TestFaultsBeforeADeviceIsChosen(t *testing.T) {
	const file, plain = "testdata/kernels.cl", "kernel void k(global float *out) {}"
	for _, c := range []struct {
		k     opencl.Kernel
		wants []string
	}{
		{opencl.Kernel{}, []string{"add source"}},
		{opencl.Kernel{Source: file, Code: plain}, []string{"both source and code"}},
		{opencl.Kernel{Source: "testdata/kernel.cl"}, []string{"source:2:", "does not exist", `did you mean "kernels.cl"`}},
		{opencl.Kernel{Source: "testdata"}, []string{"not a regular file"}},
		{opencl.Kernel{Source: file}, []string{"must name one", "add, scale"}},
		{opencl.Kernel{Source: file, Kernel: "sclae"}, []string{"kernel:3:", `did you mean "scale"`}},
		{opencl.Kernel{Source: file, Kernel: "scale", Args: args{"gian": 1}, LocalSize: 32},
			[]string{"args.gian:5:", `did you mean "gain"`, `"gain" (float) has no value`, "reqd_work_group_size is 64"}},
		{opencl.Kernel{Source: file, Kernel: "fir", Args: args{"taps": 1, "length": "2.5", "stride": -1}},
			[]string{"a table is a list", "args.length:6:", "not a whole number", "must not be negative"}},
		{opencl.Kernel{Source: file, Kernel: "quads", Args: args{"weights": 1, "shift": []int{1, 2}, "tiny": []int{0, 0, 128}}},
			[]string{"list of 4 numbers", "list of 2 numbers", "8 bits"}},
		{opencl.Kernel{Source: file, Kernel: "count", Args: args{"first_item": 1}}, []string{"the runtime fills it in"}},
		{opencl.Kernel{Source: file, Kernel: "total", State: map[string]int{"sums": 1 << 30, "weight": 1}}, []string{"state:7:", "1 GiB", "cannot write"}},
		{opencl.Kernel{Source: file, Kernel: "split", Inputs: []string{"in"}, Outputs: []string{"in"}}, []string{"and again in outputs"}},
		{opencl.Kernel{Source: file, Kernel: "reverse", LocalSize: 8, Args: args{"half_way": 8}},
			[]string{"work_items:9:", "local_size: 8, work_items: 8, consume: 8, produce: 8", "{local: 64}"}},
		{opencl.Kernel{Code: "void f(void) { barrier(0); }\nkernel void k(global float *out) { f(); }"}, []string{"it uses barrier"}},
		{opencl.Kernel{Code: "\nkernel void k(global flaot *a, float *b,\n write_only image3d_t c) {}"},
			[]string{"t.yaml:21:35:", "the type flaot", "no address space", "t.yaml:22:", "only an image2d_t"}},
		{opencl.Kernel{Code: "kernel void k(global float *out {}"}, []string{"t.yaml:20:7:", "brackets do not match"}},
		{opencl.Kernel{Code: "kernel void k(void) {}"}, []string{"no input and no output"}},
		{opencl.Kernel{Code: "void f(void) {}"}, []string{"defines no kernel"}},
		{opencl.Kernel{Code: "\n#include \"sampel.h\"", Include: []flow.Path{"testdata/lib"}}, []string{"t.yaml:21:7:", `did you mean "sample.h"`}},
		{opencl.Kernel{Code: plain, Options: "-include other.h"}, []string{"options:11:", "not a build option"}},
		{opencl.Kernel{Code: plain, Defines: args{"A B": 1, "C": "1\n#undef X", "D": "0; y = 1", "E": "1 /*", "F": "1), (2", "G": []int{1}}},
			[]string{"defines:10:", `"A B"`, "value of C", "value of D", "value of E", "value of F", "value of G"}},
	} {
		expectFaults(t, blamed(c.k.Init()), c.wants...)
	}
}

func TestFaultsOnTheDevice(t *testing.T) {
	d := programtest.Open(t)
	build := func(k opencl.Kernel) error {
		t.Helper()
		configure(t, &k, flow.F32)
		_, err := k.Build(&flow.Target{Device: d.Device})
		return blamed(err)
	}
	const head = "kernel void k(global const float *in, global float *out) {"
	dir := filepath.Join(t.TempDir(), `my "kernels" é`)
	must(t, os.Mkdir(dir, 0o700))
	main, header := filepath.Join(dir, "k.cl"), filepath.Join(dir, "a.h")
	must(t, os.WriteFile(header, []byte("\r\nfloat f(void) { return one; }\r\n"), 0o600))
	must(t, os.WriteFile(main, []byte("#if 0\n#include \"a.h\"\n#endif\n#include \"a.h\"\n"+head+" two;\n  three;\n}"), 0o600))
	expectFaults(t, build(opencl.Kernel{Source: flow.Path(main)}), header+":2:24: ", main+":5:60: ", main+":6:3: ", "'three'")
	expectFaults(t, build(opencl.Kernel{Code: head + "\n\n  four; }", Defines: args{"A": 1}}), "t.yaml:22:9: ", "'four'")
	expectFaults(t, build(opencl.Kernel{Code: "#ifdef __clang__\n#define float int\n#endif\n" + head + "}"}), "another signature")

	fir := from(boxcar(3, 1, ""))().(*opencl.Kernel)
	fir.LocalSize, fir.Args["taps"] = d.MaxWorkGroupSize+1, make([]float32, d.ConstantMemory/4+1)
	expectFaults(t, build(*fir), "local_size:8:", "above the limit of", fmt.Sprint("allows ", d.ConstantMemory))
	reverse := from(opencl.Kernel{Kernel: "reverse", WorkItems: 8, Args: args{"half_way": opencl.Local(d.LocalMemory)}})().(*opencl.Kernel)
	expectFaults(t, build(*reverse), "local memory needs")
	d.Extensions = nil
	expectFaults(t, build(opencl.Kernel{Code: "kernel void k(global const float *in, global double *out) {}"}), "cl_khr_fp64")
}
