package matrix

import (
	_ "embed"
	"fmt"
	"maps"
	"regexp"

	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/kernel"
)

//go:embed gather.cl
var gatherSource string

// gather is device work in which each output element is a function of a few
// input elements. It runs as a kernel, or in the loads of another.
type gather struct {
	element                   flow.Type // that it gives
	consume, produce, history int
	length                    int    // of an output frame
	code                      string // statements that return element k of a frame of the launch
	args                      kernel.Args
	rereads                   bool // as in a [kernel.Kernel]
}

func (g gather) function() string {
	return fmt.Sprintf("FLOW_INLINE %s gathered(FLOW_PARAMS, uint frame, size_t k) {\n%s\n}\n", g.element.OpenCL(), g.code)
}

// alone returns the gather as a kernel.
func (g gather) alone(within kernel.Limits) kernel.Kernel {
	group, loads := usualGroup(within), min(8, 32/g.element.Size())
	if within.CPU || group == 1 {
		group, loads = 1, 4096
	}
	return kernel.Kernel{
		Name: "gather", Source: prelude + g.function() + gatherSource, Args: g.args,
		Defines: map[string]any{"GROUP_SIZE": group, "LOADS": loads, "PRODUCE": uint32(g.produce), "LENGTH": uint32(g.length)},
		Out:     g.element, Consume: g.consume, Produce: g.produce, History: g.history, Rereads: g.rereads,
		Group: group, Groups: func(steps int) int { return ceilDiv(steps*g.produce, group*loads) },
	}
}

var launchCounts = regexp.MustCompile(`\bFLOW_(STEPS|FIRST)\b`)

// into returns a transform's kernels, of which the first loads what g gives.
// That kernel takes on the step of g, which is several of its own.
func (g gather) into(kernels []kernel.Kernel) []kernel.Kernel {
	loads := "#define FRAME_LOAD(frame, k) gathered(FLOW_ARGS, frame, k)\n" +
		kernel.Defines(map[string]any{"FLOW_IN": g.element.OpenCL()}) + "#undef FLOW_PREFETCH\n#define FLOW_PREFETCH(i)\n"
	inner := g.produce / kernels[0].Consume // of the kernel's own steps
	var adapt func(k kernel.Kernel) kernel.Kernel
	adapt = func(k kernel.Kernel) kernel.Kernel {
		own := k
		k.Source = g.function() + loads + launchCounts.ReplaceAllString(k.Source, fmt.Sprintf("($0 * %du)", inner))
		k.Consume, k.Produce, k.WorkItems = g.consume, k.Produce*inner, k.WorkItems*inner
		if own.Groups != nil {
			k.Groups = func(steps int) int { return own.Groups(steps * inner) }
		}
		k.In, k.Args, k.With = 0, kernel.Args{}, nil
		maps.Copy(k.Args, g.args)
		for name, value := range own.Args {
			if w, ok := value.(kernel.Workspace); ok {
				value = kernel.Workspace{Type: w.Type, Len: func(steps int) int { return w.Len(steps * inner) }}
			}
			k.Args[name] = value
		}
		for _, other := range own.With {
			k.With = append(k.With, adapt(other))
		}
		return k
	}
	kernels[0] = adapt(kernels[0])
	kernels[0].Rereads = g.rereads
	return kernels
}
