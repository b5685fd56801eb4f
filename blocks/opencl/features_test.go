package opencl_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/flowrun/flowrun/blocks/opencl"
	"github.com/flowrun/flowrun/blocks/opencl/internal/clc"
	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/flow/flowtest"
	"github.com/flowrun/flowrun/internal/testing/programtest"
	"github.com/flowrun/flowrun/kernel/program"
	"github.com/flowrun/flowrun/scheduler"
)

const features = "testdata/features.cl"

func featured[I, O flow.Element](k opencl.Kernel, in []I, want ...[]O) flowtest.Case[I, O] {
	if k.Code == "" && k.Source == "" {
		k.Source = features
	}
	return flowtest.Case[I, O]{New: func() flow.Block { block := k; return &block }, In: [][]I{in}, Want: want}
}

// twice runs a case in whole chunks and in random ones, one in each transfer mode.
func twice[I, O flow.Element](t *testing.T, c flowtest.Case[I, O]) {
	t.Helper()
	for cut, transfer := range []string{"mapped", "staged"} {
		for i, sink := range flowtest.Run(t, c, scheduler.Options{Device: flowtest.Device(t), Transfer: transfer}, uint64(cut)) {
			if err := flowtest.Compare(sink.Items, c.Want[i], 0); err != nil {
				t.Errorf("output %d, %s: %v", i, transfer, err)
			}
		}
	}
}

func TestKernelTakesEveryScalarAndVector(t *testing.T) {
	values, total, next := args{}, 0, 0
	for _, name := range []string{"char", "uchar", "short", "ushort", "int", "uint", "long", "ulong", "float", "double"} {
		for _, lanes := range []int{1, 2, 3, 4, 8, 16} {
			next++
			total += next
			if values[fmt.Sprint(name, "_", lanes)] = append(make([]int, lanes-1), next); lanes == 1 {
				values[name+"_1"] = next
			}
		}
	}
	k := opencl.Kernel{Kernel: "narrow", Then: []opencl.Stage{{Kernel: "wide"}, {Kernel: "real"}}, Scratch: map[string]int{"between": 1}, Args: values}
	twice(t, featured(k, ramp(50, 1), series(50, func(i int) float32 { return float32(i + total) })))
}

func nested(x int) args {
	return args{
		"Tag": x, "v": []int{0, 0, x + 1}, "tight": []args{{"a": 0, "b": 0}, {"a": 0, "b": x + 2}}, "e": args{"word": x + 3},
		"f": []any{0, 0, x + 4, 0}, "mode": 1, "inner": args{"grid": [][]int{{0, 0, 0}, {0, 0, x + 6}}}, "last": -x,
	}
}

func TestKernelLaysOutStructsAsTheCompilerDoes(t *testing.T) {
	k := opencl.Kernel{Kernel: "fields", Produce: 8, Args: args{"one": nested(10), "more": []any{make([]byte, 96), nested(20)}}}
	twice(t, featured(k, []float32{0, 1}, []float32{10, 11, 12, 13, 14, 1, 16, -10, 20, 21, 22, 23, 24, 1, 26, -20}))
}

func TestKernelPortsOfThreeLanesHaveNoGap(t *testing.T) {
	in := flowtest.Noise[uint8](3*long(2000), 1)
	c := featured(opencl.Kernel{Kernel: "turn", History: 1}, in, series(len(in), func(i int) uint8 {
		if i < 3 {
			return in[(i+1)%3]
		}
		return in[i-3] + in[i-i%3+(i+1)%3]
	}))
	c.Frame = 3
	twice(t, c)
}

func TestKernelImagesAsScratchAndTables(t *testing.T) {
	k := opencl.Kernel{
		Kernel: "paint", Then: []opencl.Stage{{Kernel: "mirror"}}, Consume: 4, Produce: 4, WorkItems: []int{4, 1}, Scratch: map[string]int{"canvas": 4},
		Args: args{"gains": [][]float32{{0, 1, 0, 0}, {0, -1, 0, 0}}, "wrap": args{"addressing": "repeat", "normalized": true}},
	}
	twice(t, featured(k, ramp(400, 1), series(400, func(i int) float32 { return float32((i ^ 3) * (1 - i/4%2*2)) })))
}

// The binary has the offsets that a block adds, as one from the cache does.
func TestBinaryOfARewrittenProgram(t *testing.T) {
	path := filepath.Join(t.TempDir(), "kernels.bin")
	const code = "kernel void twice(global const float *in, global float *out) { out[get_global_id(0)] = 2 * in[get_global_id(0)]; }"
	t.Run("save", func(t *testing.T) {
		d := programtest.Open(t)
		read, err := clc.Read(clc.Input{Code: code})
		must(t, err)
		p, err := program.Build(d.Device, read.Rewrite("").Source, "")
		must(t, err)
		binary, err := p.Binary(d.Handle)
		must(t, err)
		must(t, os.WriteFile(path, binary, 0o600))
		for want, k := range map[string]opencl.Kernel{
			`has no kernel "other"`:        {Code: "kernel void other(global const float *in, global float *out);"},
			"another signature in " + path: {Code: "kernel void twice(global const float *in, global float *out, int n_items);"},
		} {
			k.Binary = flow.Path(path)
			configure(t, &k, flow.F32)
			_, err := k.Build(&flow.Target{Device: d.Device})
			expectFaults(t, err, want)
		}
	})
	twice(t, featured(opencl.Kernel{Code: code, Binary: flow.Path(path)}, ramp(700, 1), ramp(700, 2)))
}

func TestFaultsInFeatures(t *testing.T) {
	const out = "kernel void k(global float *out, "
	wrong := nested(1)
	wrong["inner"] = args{"gird": 1}
	for _, c := range []struct {
		k     opencl.Kernel
		wants []string
	}{
		{opencl.Kernel{Source: features, Kernel: "fields", Args: args{"one": wrong, "more": []any{args{"tag": 1}}}},
			[]string{`inner: a struct has no field "gird"`, `did you mean "grid"`, `the field "v" has no value`}},
		{opencl.Kernel{Source: features, Kernel: "fields", Args: args{"one": []byte{1}}}, []string{"its 96 bytes"}},
		{opencl.Kernel{Code: "struct s { global int *p; };" + out + "struct s v) {}"}, []string{"the type struct s"}},
		{opencl.Kernel{Code: out + "constant half *h) {}", Args: args{"h": []int{70000}}}, []string{"65504"}},
		{opencl.Kernel{Code: out + "image2d_t a, image1d_t b, image3d_t c, sampler_t s) {}",
			Args: args{"a": [][]int{{1}, {1, 2}}, "b": [][]int{{1, 2, 3}}, "s": args{"addressing": "repeat"}}},
			[]string{"has 1 values, and another 2", "a list of 2 or 4", "c: [[[1, 2, ...]]]", "needs normalized"}},
		{opencl.Kernel{Code: out + "image2d_t in) {}", Consume: 4, History: 6}, []string{"whole rows"}},
		{opencl.Kernel{Source: features, Kernel: "turn", WorkItems: []int{4, 3}, LocalSize: []int{2, 2}}, []string{"work_items is [4, 3]", "multiple of [2, 2]"}},
		{opencl.Kernel{Source: features, Kernel: "turn", WorkItems: []int{1, 1, 1, 1}, LocalSize: -1}, []string{"[1 1 1 1] is not", "local_size: -1 is not"}},
		{opencl.Kernel{Source: features, Kernel: "turn", WorkItems: "Task", LocalSize: 2}, []string{"a task is one work-item"}},
		{opencl.Kernel{Source: features, Kernel: "turn", Then: []opencl.Stage{{Kernel: "odd"}}}, []string{`"in" is a global const uchar* here`}},
		{opencl.Kernel{Source: features, Kernel: "turn", Then: []opencl.Stage{{Kernel: "od"}}}, []string{`did you mean "odd"`}},
		{opencl.Kernel{Source: features, Kernel: "odd", Counts: "out", Scratch: map[string]int{"n": 0}}, []string{"global uint*", "0 items a step"}},
		{opencl.Kernel{Binary: features}, []string{"declare the kernel"}},
		{opencl.Kernel{Code: out + "global const int *in);", Binary: "testdata"}, []string{"cannot read the binary"}},
	} {
		expectFaults(t, c.k.Init(), c.wants...)
	}
}

func TestMissingFeaturesAreNamed(t *testing.T) {
	d := programtest.Open(t)
	build := func(rest string, values args) error {
		k := opencl.Kernel{Code: "kernel void k(global const float *in, global float *out" + rest, Args: values}
		configure(t, &k, flow.F32)
		_, err := k.Build(&flow.Target{Device: d.Device})
		return err
	}
	expectFaults(t, build(", image1d_t i) {}", args{"i": make([]int, d.MaxImage2D[0]+1)}), fmt.Sprint("allows ", d.MaxImage2D[0]))
	expectFaults(t, build(") {\n#pragma OPENCL EXTENSION cl_none_such : enable\nnone(); }", nil), "enables cl_none_such, which", "'none'")
	d.Images, d.MaxSubGroups, d.Extensions = false, 0, nil
	expectFaults(t, build(", image1d_t i, half h) { double x; }", args{"i": []int{1}, "h": 1}), "needs images", `cl_khr_fp16) for "h"`, "cl_khr_fp64")
}
