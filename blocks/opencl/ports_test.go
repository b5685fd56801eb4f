package opencl_test

import (
	"strings"
	"testing"

	"github.com/flowrun/flowrun/blocks/opencl"
	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/flow/flowtest"
)

type ports = map[string]opencl.Port

func TestKernelPortsHaveTheirOwnRates(t *testing.T) {
	const code = `kernel void weigh(global const float *x, global const float *w, global float *y, global float *first) {
		const size_t i = get_global_id(0);
		y[i] = x[i] * (w[i / 8] + w[i / 8 + 1]);
		if (i % 8 == 0) first[i / 8] = x[i];
	}`
	one := 1
	x, w := ramp(8*30, 1), ramp(30, 2)
	flowtest.Check(t, flowtest.Case[float32, float32]{
		New: func() flow.Block {
			own := ports{"W": {Consume: 1, History: &one}, "first": {Produce: 1}}
			return &opencl.Kernel{Code: code, Consume: 8, Produce: 8, WorkItems: 8, Ports: own}
		},
		In:   [][]float32{x, w},
		Want: [][]float32{series(len(x), func(i int) float32 { return x[i] * (w[max(0, i/8-1)] + w[i/8]) }), ramp(30, 8)},
	})
}

func TestKernelViewsAStreamAsAnotherType(t *testing.T) {
	x := flowtest.Noise[complex64](long(1002), 1)
	for code, want := range map[string]func(i int) complex64{
		"kernel void k(global const float *in, global float *out) { out[I] = 2 * in[I]; }":    func(i int) complex64 { return 2 * x[i] },
		"kernel void k(global const float4 *in, global float4 *out) { out[I] = in[I].zwxy; }": func(i int) complex64 { return x[i^1] },
		`typedef struct { float re, im; } iq;
		kernel void k(global const iq *in, global iq *out) { out[I].re = in[I].im; out[I].im = in[I].re; }`: func(i int) complex64 {
			return complex(imag(x[i]), real(x[i]))
		},
	} {
		flowtest.Check(t, flowtest.Case[complex64, complex64]{
			New: func() flow.Block {
				return &opencl.Kernel{Code: code, Defines: args{"I": "get_global_id(0)"}, Ports: ports{"in": {Type: flow.CF32}, "out": {Type: flow.CF32}}}
			},
			In: [][]complex64{x}, Want: [][]complex64{series(len(x), want)},
		})
	}
}

func TestFaultsInPorts(t *testing.T) {
	for want, given := range map[string]ports{
		`no port "inn"`:     {"inn": {Consume: 2}},
		"has no produce":    {"in": {Produce: 2}},
		"has no consume or": {"out": {Consume: 2}},
	} {
		k := opencl.Kernel{Code: "kernel void k(global const float *in, global float *out) {}", Ports: given}
		if err := k.Init(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v: got %v, want %q", given, err, want)
		}
	}
}
