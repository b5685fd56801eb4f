package plan_test

import (
	"strings"
	"testing"

	"github.com/flowrun/flowrun/blocks/arith"
	"github.com/flowrun/flowrun/blocks/opencl"
	"github.com/flowrun/flowrun/blocks/stream"
	"github.com/flowrun/flowrun/dma"
	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/internal/plan"
)

func TestAnUnusableDeviceIsPassedOver(t *testing.T) {
	for why, spoil := range map[string]func(*dma.Description){
		"OpenCL 1.1 Mesa": func(d *dma.Description) { d.Version = "OpenCL 1.1 Mesa" },
		"OpenCL C 1.1":    func(d *dma.Description) { d.CVersion = "OpenCL C 1.1" },
		"no compiler":     func(d *dma.Description) { d.Compiler = false },
		"not available":   func(d *dma.Description) { d.Available = false },
		"64-bit":          func(d *dma.Description) { d.Profile = "EMBEDDED_PROFILE" },
	} {
		bad := gpu
		spoil(&bad)
		p := mustPlan(t, line(source(0, 0), heavy(), host(flow.Shape{}), own(), sink()), with(bad, cpu))
		if got := places(p); got != "host host host Cores host" {
			t.Errorf("%s: %s", why, got)
		}
		_, _, err := plan.Make(line(source(0, 0), own(), sink()), with(bad))
		if err == nil || !strings.Contains(err.Error(), why) {
			t.Errorf("%s: alone: %v", why, err)
		}
	}
}

func places(p *plan.Plan) string {
	var labels []string
	for _, b := range p.Blocks {
		labels = append(labels, b.Device.Label())
	}
	return strings.Join(labels, " ")
}

// precise uses doubles between floats.
type precise struct {
	elementwise
	formula flow.Formula
}

func (b *precise) Formula() flow.Formula { return b.formula }

func TestDoublesGoWhereTheyCanBeComputed(t *testing.T) {
	full, small := cpu, gpu
	full.Extensions = []string{"cl_khr_fp64"}
	small.ID, small.Name, small.UnifiedMemory, small.Extensions = "2:0", "Small", true, full.Extensions
	userKernel := func(factor string) flow.Block {
		return &opencl.Kernel{Code: "kernel void k(global const float2 *a, global float2 *b) { b[0] = a[0] * (float)" + factor + "; }"}
	}
	inCode := &precise{*light(), flow.Formula{Code: "y = convert_float2(convert_double2(x));"}}
	inArgs := &precise{*light(), flow.Formula{Args: map[string]any{"table": []float64{1}}}}
	widening := func() *flow.Graph { return line(source(0, 0), heavy(), &arith.Convert{To: flow.CF64}, sink()) }
	wave := &stream.SignalSource{Wave: "tone", Format: flow.CI32, Amplitude: 1}
	for i, c := range []struct {
		graph *flow.Graph
		other dma.Description
		want  string
	}{
		{widening(), full, "host Card host host"},
		{widening(), small, "host Small Small host"},
		{line(source(0, 0), inCode, heavy(), sink()), full, "host host Card host"},
		{line(source(0, 0), own(), inArgs, own(), sink()), full, "host Card host Card host"},
		{line(wave, own(), sink()), full, "host Card host"},
		{line(source(0, 0), userKernel("2"), sink()), full, "host Card host"},
		{line(source(0, 0), userKernel("(double)2"), sink()), full, "host Cores host"},
	} {
		if got := places(mustPlan(t, c.graph, with(gpu, c.other))); got != c.want {
			t.Errorf("case %d: %s, want %s", i, got, c.want)
		}
	}
}
