package pothos

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/flowrun/flowrun/flow/flowtest"
	"github.com/flowrun/flowrun/scheduler"
)

const kernels = `
__kernel void square(__global float *x, __global float *y) { y[get_global_id(0)] = x[get_global_id(0)] * x[get_global_id(0)]; }
__kernel void square4(__global const float4 *x, __global float4 *y) { int i = get_global_id(0); y[i] = x[i] * x[i]; }
__kernel void negate(__constant float *x, __global float *y) { y[get_global_id(0)] = -x[get_global_id(0)]; }
__kernel void thirds(__global const float *x, __global float *y) { int i = get_global_id(0); y[i] = x[3*i] + x[3*i+1] + x[3*i+2]; }
__kernel void twice(__global const float *x, __global float *y) { int i = get_global_id(0); y[i] = x[i/2]; }
__kernel void flip(__global const float *x, __global float *y) {
  __local float tile[8];
  tile[get_local_id(0)] = x[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  y[get_global_id(0)] = tile[7 - get_local_id(0)];
}
__kernel void weigh(__global float *z, __global const float *w, __global float *y, __global float *unread) {
  int i = get_global_id(0);
  y[i] = (z[2*i] - z[2*i+1]) * w[i];
  unread[i] = 0;
}
`

func kernelBlock(t *testing.T, name, in, out, calls string) string {
	return fmt.Sprintf(`"path": "/blocks/opencl_kernel", "args": [%q, %s, %s], "calls": [["setSource", %q, "k.cl"]%s]`,
		flowtest.Device(t), in, out, name, calls)
}

func TestKernelsRunUnedited(t *testing.T) {
	in := flowtest.Noise[float32](1002, 3)
	x := append(widen(in), make([]complex128, 8)...)
	square := func(i int) complex128 { return x[i] * x[i] }
	dir := t.TempDir()
	save(t, dir, "in.bin", in)
	must(t, os.WriteFile(filepath.Join(dir, "k.cl"), []byte(kernels), 0o666))
	for _, c := range []struct {
		what, name, dtype, ports, calls string
		want                            []complex128
	}{
		{"groups that do not divide the stream", "square", "float32", `["float32"]`, `, ["setLocalSize", 64]`, series(1002, square)},
		{"a constant pointer", "negate", "float32", `["float32"]`, ``, series(1002, func(i int) complex128 { return -x[i] })},
		{"sizes for types", "square", "float32", `[4]`, ``, series(1002, square)},
		{"complex items as floats", "square", "complex64", `["complex_float32"]`, `, ["setGlobalFactor", 2]`, series(1002, square)},
		{"vectors as floats", "square", "float32, 3", `["float32, 3"]`, `, ["setGlobalFactor", 3]`, series(1002, square)},
		{"floats as vectors", "square4", "float32", `["float32"]`, `, ["setGlobalFactor", 0.25]`, series(1004, square)},
		{"fewer outputs", "thirds", "float32", `["float32"]`, `, ["setGlobalFactor", "1.0/3"], ["setProductionFactor", "1.0/3"]`,
			series(334, func(i int) complex128 { return x[3*i] + x[3*i+1] + x[3*i+2] })},
		{"more outputs", "twice", "float32", `["float32"]`, `, ["setGlobalFactor", 2], ["setProductionFactor", 2]`,
			series(2004, func(i int) complex128 { return x[i/2] })},
		{"whole groups", "flip", "float32", `["float32"]`, `, ["setLocalSize", 8]`, series(1008, func(i int) complex128 { return x[i^7] })},
	} {
		t.Run(c.what, func(t *testing.T) {
			same(t, run[float32](t, dir, around(c.dtype, kernelBlock(t, c.name, c.ports, c.ports, c.calls)), nil), c.want)
		})
	}
	for _, pair := range []string{"complex64", "float32, 2"} {
		t.Run("ports of unlike sizes, with "+pair, func(t *testing.T) {
			save(t, dir, "w.bin", in)
			got := run[float32](t, dir, topology([]string{
				fileSource("in", pair), fileSource("w", "float32"), fileSink,
				`{"id": "x", ` + kernelBlock(t, "weigh", `["`+pair+`", "float32"]`, `["float32", "float32"]`, "") + `}`,
			}, `["in", 0, "x", 0], ["w", 0, "x", 1], ["x", 0, "out", 0]`), nil)
			same(t, got, series(501, func(i int) complex128 { return (x[2*i] - x[2*i+1]) * x[i] }))
		})
	}
}

func TestInlineKernelFaultNamesBothLines(t *testing.T) {
	dir := t.TempDir()
	save(t, dir, "in.bin", []float32{1})
	graph, err := load(dir, around("float32", fmt.Sprintf(`"path": "/blocks/opencl_kernel", "args": [%q, ["float"], ["float"]], "calls": [["setSource", "k",
		"kernel void k(global float *a, global float *b) { // ${x}\n  b[0] = nonesuch;\n}"]]`, flowtest.Device(t))), nil)
	must(t, err)
	wantParts(t, fmt.Sprint(scheduler.Check(graph, scheduler.Options{})), "t.json:4:3:", "nonesuch", "code:2:10")
}

func TestKernelInADesign(t *testing.T) {
	dir := t.TempDir()
	save(t, dir, "in.bin", []float32{1, 2, 3})
	must(t, os.WriteFile(filepath.Join(dir, "k.cl"), []byte(kernels), 0o666))
	text := strings.NewReplacer(
		`"/comms/scale"`, `"/blocks/opencl_kernel"`, `"setFactor"`, `"setLocalSize"`,
		`{"key": "dtype", "value": "\"float32\""}, {"key": "factor", "value": "100"}`,
		`{"key": "deviceId", "value": "\"`+flowtest.Device(t)+`\""}, {"key": "inputTypes", "value": "[\"float32\"]"}, {"key": "outputSizes", "value": "[4]"},
		{"key": "kernelName", "value": "\"square\""}, {"key": "kernelSource", "value": "\"k.cl\""}, {"key": "localSize", "value": "2"},
		{"key": "globalFactor", "value": "1.0"}, {"key": "productionFactor", "value": "1.0"}`,
	).Replace(twoPages)
	same(t, run[float32](t, dir, text, nil), []complex128{1, 4, 9})
}
