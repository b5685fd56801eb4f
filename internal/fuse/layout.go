package fuse

import (
	_ "embed"
	"fmt"
	"strings"

	"github.com/flowrun/flowrun/flow"
)

//go:embed elementwise.cl
var elementwise string

const (
	serialSpan = 4096 // elements: long enough to hide a work-group's cost on a CPU
	gpuGroup   = 256
	widestLoad = 16 // bytes that a GPU moves in one instruction
)

// layout is how the elements of a launch are dealt to work-items. It writes
// the macros that elementwise.cl needs.
type layout struct {
	in     []flow.Type
	out    flow.Type
	serial bool
	group  int // work-items
	width  int // elements in a pack
	packs  int // for each work-item
}

func newLayout(in []flow.Type, out flow.Type, serial bool, largestGroup int) layout {
	if serial {
		return layout{in: in, out: out, serial: true, group: 1, width: 1, packs: serialSpan}
	}
	largest := out.Elem().Size()
	for _, t := range in {
		largest = max(largest, t.Elem().Size())
	}
	l := layout{in: in, out: out, group: min(gpuGroup, largestGroup), width: widestLoad / largest, packs: 2}
	if l.width > 4 {
		l.packs = 1 // the formulas are written out once for each element
	}
	return l
}

// span is the elements of one work-group.
func (l layout) span() int { return l.group * l.width * l.packs }

// params counts the parameters before the constants: a buffer and an offset
// for each view, then flow_count and flow_first.
func (l layout) params() int { return 2*(len(l.in)+1) + 2 }

// source returns the kernel, given the body that formulas.chain returned.
func (l layout) source(body string) string {
	var s strings.Builder
	var params, inputs, aligned string
	for i, t := range l.in {
		params += fmt.Sprintf("global const %s *restrict flow_in%d, ulong flow_in%[2]d_at, ", t.OpenCL(), i)
		inputs += fmt.Sprintf("%s flow_x%d, ", t.OpenCL(), i)
		aligned += fmt.Sprintf(" | flow_in%d_at", i)
	}
	fmt.Fprintf(&s, "FLOW_INLINE %s flow_chain(%sulong flow_n, uint *flow_tallies FLOW_CONSTANT_PARAMS) {\n%s}\n", l.out.OpenCL(), inputs, body)
	fmt.Fprintf(&s, "#define FLOW_PARAMS %sglobal %s *restrict flow_out, ulong flow_out_at, ulong flow_count, ulong flow_first FLOW_CONSTANT_PARAMS\n",
		params, l.out.OpenCL())
	fmt.Fprintf(&s, "#define FLOW_SPAN %d\n#define FLOW_ONE(i) %s\n", l.span(), l.one())
	if l.serial {
		return s.String() + "#define FLOW_SERIAL\n" + elementwise
	}
	fmt.Fprintf(&s, "#define FLOW_GROUP %d\n#define FLOW_WIDTH %d\n", l.group, l.width)
	fmt.Fprintf(&s, "#define FLOW_ALIGNED ((flow_out_at%s) %% FLOW_WIDTH == 0)\n", aligned)
	fmt.Fprintf(&s, "#define FLOW_PACKS(at) %s\n", l.unrolled(l.packs, l.width))
	fmt.Fprintf(&s, "#define FLOW_SPREAD(at) %s\n", l.unrolled(l.packs*l.width, 1))
	return s.String() + elementwise
}

// one returns a block that works out element i. It moves a complex element
// part by part, since a loop that loads or stores a vector is not vectorised.
func (l layout) one() string {
	value := l.call("i", func(i int) string {
		t := l.in[i]
		if !t.IsComplex() {
			return fmt.Sprintf("flow_in%d[flow_in%[1]d_at + i]", i)
		}
		parts := fmt.Sprintf("((global const %s *)(flow_in%d + flow_in%[2]d_at))", t.Part().OpenCL(), i)
		return fmt.Sprintf("(%s)(%s[2 * i], %[2]s[2 * i + 1])", t.OpenCL(), parts)
	})
	if !l.out.IsComplex() {
		return "{ flow_out[flow_out_at + i] = " + value + "; }"
	}
	return fmt.Sprintf("{ const %s y = %s; global %s *parts = (global %[3]s *)(flow_out + flow_out_at); parts[2 * i] = y.x; parts[2 * i + 1] = y.y; }",
		l.out.OpenCL(), value, l.out.Part().OpenCL())
}

// call returns the chain's value at an element of the launch.
func (l layout) call(index string, input func(i int) string) string {
	text := "flow_chain("
	for i := range l.in {
		text += input(i) + ", "
	}
	return text + "flow_first + " + index + ", flow_tallies FLOW_CONSTANTS)"
}

// unrolled returns statements that load some packs of each input, a group
// apart, and only then work out and store them.
func (l layout) unrolled(packs, width int) string {
	var loads, stores []string
	for p := range packs {
		at := fmt.Sprintf("(at) + %d", p*l.group)
		for i, t := range l.in {
			loads = append(loads, fmt.Sprintf("const %s flow_v%d_%d = ((global const %[1]s *)(flow_in%[2]d + flow_in%[2]d_at))[%[4]s];",
				packType(t, width), i, p, at))
		}
		var values []string
		for e := range width {
			values = append(values, l.call(fmt.Sprintf("(%s) * %d + %d", at, width, e), func(i int) string {
				return fmt.Sprintf("flow_v%d_%d%s", i, p, component(l.in[i], width, e))
			}))
		}
		stores = append(stores, fmt.Sprintf("((global %s *)(flow_out + flow_out_at))[%s] = (%[1]s)(%[3]s);",
			packType(l.out, width), at, strings.Join(values, ", ")))
	}
	return strings.Join(append(loads, stores...), " \\\n  ")
}

// packType is the OpenCL vector that holds width elements of t.
func packType(t flow.Type, width int) string {
	switch {
	case width == 1:
		return t.OpenCL()
	case t.IsComplex():
		width *= 2
	}
	return fmt.Sprint(t.Part().OpenCL(), width)
}

// component selects element e of a pack.
func component(t flow.Type, width, e int) string {
	switch {
	case width == 1:
		return ""
	case t.IsComplex():
		return fmt.Sprintf(".s%x%x", 2*e, 2*e+1)
	}
	return fmt.Sprintf(".s%x", e)
}
