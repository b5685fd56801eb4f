//go:build linux

package trials

import (
	"slices"
	"strings"
	"testing"

	"github.com/flowrun/flowrun/scheduler"
)

// coverage counts the topologies in which each feature was at work.
type coverage map[string]int

var features = []string{
	"fan-out, host", "fan-out, device", "fan-out, shared", "diamond", "frames, host", "frames, device",
	"decimation, host", "decimation, device", "decimation, plugin",
	"interpolation, host", "interpolation, device", "interpolation, plugin",
	"data-dependent rate, host", "data-dependent rate, device", "data-dependent rate, plugin",
	"seam, host", "seam, device", "seam, plugin", "join, host", "join, device", "join, plugin", "dropped tail",
	"labels", "labels through a join", "labels through a rate change", "gate, host", "gate, device",
	"opencl_kernel", "opencl_map", "multiply_const", "add", "fir", "plugin_scale", // each launched on the device
	"plugin beside a kernel", "fused, host", "fused, device", "folded before a filter", "folded after a filter", "fusion off",
	"upload", "download", "map", "delayed completions, staged", "delayed completions, mapped",
}

func (c coverage) add(seen map[string]bool) {
	for feature, was := range seen {
		if was {
			c[feature]++
		}
	}
}

func (c coverage) check(t *testing.T) {
	const least = 2
	for _, feature := range features {
		if t.Logf("%6d  %s", c[feature], feature); c[feature] < least {
			t.Errorf("only %d topologies exercised %q", c[feature], feature)
		}
	}
}

// survey notes what a run did, by its own plan and counters: a feature counts
// only where items went through it.
func survey(seen map[string]bool, plan *scheduler.Plan, stats scheduler.Stats) {
	note := func(feature string, so bool) { seen[feature] = seen[feature] || so }
	where, inputs := map[string]string{}, map[string]int{}
	for _, b := range plan.Blocks {
		if where[b.Name] = "host"; stats.Blocks[b.Name].Launches > 0 {
			where[b.Name] = "device"
		} else if strings.HasPrefix(b.Type, inPlugin) {
			where[b.Name] = "plugin"
		}
	}
	readers, upstream, resident := map[string]int{}, map[string][]string{}, map[string]bool{}
	for _, b := range plan.Blocks { // in the order of the stream
		for i, e := range plan.Edges {
			from, _, _ := strings.Cut(e.From, ".")
			counted := stats.Edges[i]
			if !strings.HasPrefix(e.To, b.Name+".") || counted.Items == 0 {
				continue
			}
			readers[e.From]++
			inputs[b.Name]++
			resident[b.Name] = e.Memory == "device"
			note("fan-out, "+e.Memory, readers[e.From] > 1)
			note("diamond", slices.ContainsFunc(upstream[from], func(name string) bool { return slices.Contains(upstream[b.Name], name) }))
			upstream[b.Name] = slices.Concat(upstream[b.Name], upstream[from], []string{from})
			note("frames, "+where[b.Name], strings.Contains(e.Type, "[") && !b.Sink)
			note("seam, "+where[b.Name], counted.BytesCopied > 0)
			note("plugin beside a kernel", e.Memory == "shared" && len(e.Transfers) > 0)
			note("upload", counted.BytesUploaded > 0)
			note("download", counted.BytesDownloaded > 0)
			note("map", slices.Contains(e.Transfers, "map"))
		}
	}
	for _, b := range plan.Blocks {
		counted, place := stats.Blocks[b.Name], where[b.Name]
		if inputs[b.Name] == 0 || counted.ItemsOut == 0 {
			continue
		}
		in := counted.ItemsIn / uint64(inputs[b.Name])
		note(b.Type, place == "device")
		note("join, "+place, inputs[b.Name] > 1)
		note("dropped tail", counted.ItemsLeft > 0)
		note("fused, "+place, len(b.Fused) > 1)
		note("fusion off", place == "device" && b.Unfused == "fusion is off")
		switch kind := strings.TrimPrefix(b.Type, inPlugin); {
		case kind == "head" || kind == "skip" || kind == "delay":
			note("gate, host", !resident[b.Name])
			note("gate, device", resident[b.Name])
		case kind == "sift" || kind == "hoard" || strings.HasPrefix(b.Name, "sift"):
			note("data-dependent rate, "+place, true)
		case kind == "fir" && len(b.Fused) > 1:
			note("folded before a filter", b.Fused[0] != b.Name)
			note("folded after a filter", b.Fused[len(b.Fused)-1] != b.Name)
		default:
			note("decimation, "+place, in >= 100 && 2*counted.ItemsOut <= in)
			note("interpolation, "+place, in >= 100 && counted.ItemsOut >= 2*in)
		}
	}
}
