package topologies_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/flowrun/flowrun/blocks"
	"github.com/flowrun/flowrun/cl"
	"github.com/flowrun/flowrun/dma"
	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/internal/plan"
	"github.com/flowrun/flowrun/topologies"
)

// inert are block types that touch no file, socket or radio while they are planned.
var inert = strings.Fields(`signal_source null_sink head skip delay throttle copy convert add multiply multiply_const power mixer fir fft fm_demod
	resample iir keep_one_in_n interleave deinterleave stream_to_vector vector_to_stream channelizer select_channel spectrum agc symbol_sync
	opencl_map probe message_map message_strobe stream_to_packets packets_to_stream`)

var card = dma.Description{ID: "0:0", DeviceInfo: cl.DeviceInfo{Available: true, Compiler: true, Extensions: []string{"cl_khr_fp64"}, Name: "Card", Type: cl.DeviceGPU, GlobalMemory: 8 << 30, MaxAllocation: 2 << 30}}

var planSeeds = []string{
	"blocks: {s: {type: signal_source, rate: 1M}, f: {type: fir, taps: {lowpass: 100k}, decimate: 4}, d: {type: fm_demod}, r: {type: resample, rate: 48k}, n: {type: null_sink}}\nconnect: [s -> f -> d -> r -> n]",
	"blocks: {s: {type: signal_source, rate: 1k}, a: {type: add}, d: {type: delay, items: 3}, m: {type: opencl_map, expr: x / 2}, n: {type: null_sink}}\nconnect: [s -> a.a -> n, a -> d -> m -> a.b]",
	"blocks: {s: {type: signal_source, rate: 8}, f: {type: fft, size: 16, device: gpu}, v: {type: vector_to_stream}, i: {type: interleave}, h: {type: head, items: 9}, n: {type: null_sink}}\nconnect: [s -> f -> v -> i.in0 -> h -> n, s -> i.in1]",
	"blocks: {s: {type: signal_source, rate: 8}, t: {type: throttle}, m: {type: mixer, frequency: 1}, k: {type: keep_one_in_n, n: 7}, p: {type: probe, items: 5}}\nconnect: [s -> t -> m -> k -> p -> m.frequency]",
}

// FuzzPlan takes a text through to a plan for a GPU that is only described.
func FuzzPlan(f *testing.F) {
	all, registry := blocks.Registry(), &flow.Registry{}
	for _, name := range inert {
		kind, err := all.Lookup(name)
		if err != nil {
			f.Fatal(err)
		}
		registry.Register(name, "", kind.New)
	}
	makePlan := func(text string, chunk int, device string) (*plan.Plan, error) {
		g, err := topologies.Parse("t.yaml", []byte(text), topologies.Options{Registry: registry})
		if err != nil {
			return nil, err
		}
		list := func() ([]dma.Description, error) { return []dma.Description{card}, nil }
		p, _, err := plan.Make(g, plan.Config{Chunk: chunk, Device: device, Cores: 4, Devices: list})
		return p, err
	}
	for _, seed := range planSeeds {
		if _, err := makePlan(seed, 0, "gpu"); err != nil {
			f.Fatal(err)
		}
		f.Add(seed, uint32(0), true)
		f.Add(seed, uint32(97), false)
	}
	f.Fuzz(func(t *testing.T, text string, chunk uint32, onGPU bool) {
		if lower := strings.ToLower(text); strings.Contains(lower, ".y") || strings.Contains(lower, ".j") {
			return // a composite would be read from this machine's files
		}
		p, err := makePlan(text, int(chunk), map[bool]string{true: "gpu", false: "cpu"}[onGPU])
		if err != nil {
			if _, ok := errors.AsType[*flow.Error](err); !ok || strings.Contains(err.Error(), "runtime error") {
				t.Errorf("not a fault that a user could mend: %v", err)
			}
			return
		}
		for _, s := range p.Streams {
			if s.Chunk < s.Writer.Shape().Produce || s.Depth < 1 || int64(s.Chunk) > 4<<30/int64(s.Type.Size()) {
				t.Errorf("%d chunks of %d items of %s", s.Depth, s.Chunk, s.Type)
			}
		}
	})
}
