package matrix

import (
	_ "embed"
	"maps"

	"github.com/flowrun/flowrun/dsp/internal/cost"
	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/kernel"
)

var (
	//go:embed operations.cl
	operationsSource string
	//go:embed groups.cl
	groupsSource string
	//go:embed reduce.cl
	reduceSource string
)

// reduction is the device's side of groups: each gives the results of width columns.
type reduction struct {
	*groups
	op      Op
	element flow.Type // of the input
	width   int

	// These are set with the first kernel's layout.
	out        flow.Type
	run        int // the most frames in a part
	twoKernels bool
}

var leastValues = map[flow.Type]string{
	flow.F32: "(-INFINITY)", flow.F64: "(-INFINITY)", flow.U8: "0", flow.U16: "0", flow.U32: "0", flow.U64: "0",
	flow.I8: "CHAR_MIN", flow.I16: "SHRT_MIN", flow.I32: "INT_MIN", flow.I64: "LONG_MIN",
}

// sumSize returns the bytes in a Sum of operations.cl.
func (r *reduction) sumSize() int {
	if r.op == argMax {
		return 2 * max(4, r.element.Size())
	}
	return r.out.Size()
}

// parts and rows are as in groups.cl, for a launch of some steps.
func (r *reduction) parts(steps int) int { return ceilDiv(min(steps*r.step, r.items), r.run) }
func (r *reduction) rows(steps int) int  { return r.touched(steps*r.step) * r.parts(steps) }

// kernel returns the whole reduction, whose results have the type out.
func (r *reduction) kernel(out flow.Type, within kernel.Limits) kernel.Kernel {
	const run, leastLoads, mostLoads = 2 * line, 4, 128 // a GPU reads so many bytes at once
	lanes, breadth := 1, 1
	if !within.CPU {
		// Long groups are worth more lanes than such a run has, since the second kernel then has less to do.
		lanes = max(min(powerAbove(run/(r.width*r.element.Size())), powerBelow(r.items/leastLoads)), powerBelow(r.items/32))
		lanes = min(lanes, powerBelow(usualGroup(within)/r.width))
	}
	if lanes > 1 {
		breadth = r.width
	}
	r.out, r.run = out, r.items
	if r.items > lanes*mostLoads {
		r.run, r.twoKernels = lanes*mostLoads/2, true
	}
	return r.complete(r.reduce(breadth, lanes, r.run, false, within), r.width, within)
}

// reduce returns a kernel of reduce.cl, for rows of at most so many frames or parts.
func (r *reduction) reduce(breadth, lanes, longest int, second bool, within kernel.Limits) kernel.Kernel {
	const inFlight = 8
	group, loads := usualGroup(within), ceilDiv(longest, lanes)
	group = min(group, roundUp(group-group%(breadth*lanes), cost.Warp))
	depth := ceilDiv(loads, ceilDiv(loads, inFlight))
	repeat := min(max(1, inFlight/loads), max(1, within.Local/(group*r.sumSize())))
	k := r.common("reduce", reduceSource, group, second)
	maps.Copy(k.Defines, map[string]any{"BREADTH": breadth, "LANES": lanes, "DEPTH": depth, "REPEAT": repeat})
	k.Groups = func(steps int) int {
		rows := r.rows(steps)
		if second {
			rows = r.touched(steps * r.step)
		}
		return ceilDiv(rows*ceilDiv(r.width, breadth), repeat*(group/(breadth*lanes)))
	}
	return k
}

// common returns a kernel whose source comes after groups.cl.
func (r *reduction) common(name, source string, group int, second bool) kernel.Kernel {
	k := kernel.Kernel{
		Name: name, Source: prelude + operationsSource + groupsSource + source, Group: group, Args: kernel.Args{},
		Defines: map[string]any{
			"GROUP_SIZE": group, "ITEMS": uint32(r.items), "STEP": uint32(r.step), "WIDTH": uint32(r.width), "RUN": uint32(r.run),
			"TWO_KERNELS": r.twoKernels, "SECOND": second, "ARG_MAX": r.op == argMax, "MAX": r.op == Max, "DIVISOR": 1,
			"IS_FLOAT": r.element.IsFloat(), "WIDE": r.element.Size() > 4, "LEAST": leastValues[r.element.Part()],
			"ROUNDS": r.out.IsFloat() && r.op != Max,
		},
	}
	if r.op == Mean {
		k.Defines["DIVISOR"] = r.items
	}
	if r.twoKernels {
		k.Args["partial"] = kernel.Workspace{Type: flow.U8, Len: func(steps int) int { return r.rows(steps) * r.width * r.sumSize() }}
	}
	if r.carries() {
		k.Args["held"], k.Args["turn"] = &r.held, &r.turn
		k.Args["totals"] = kernel.State{Type: flow.U8, Len: 4 * r.width * r.sumSize()}
	}
	return k
}

// complete gives the first kernel its step, for frames of so many elements, and adds the second.
func (r *reduction) complete(k kernel.Kernel, frame int, within kernel.Limits) kernel.Kernel {
	k.Out, k.Consume, k.Produce = r.out, r.step*frame, r.width
	if r.twoKernels {
		// A launch has few parts where they are wide, however long the group.
		const sector, launch = 8, 64 << 20 // elements
		pieces := ceilDiv(min(r.items, max(r.step, launch/frame)), r.run)
		breadth := min(r.width, sector, usualGroup(within))
		lanes := min(powerBelow(pieces/4), powerBelow(usualGroup(within)/breadth))
		if within.CPU {
			lanes = 1
		}
		k.With = []kernel.Kernel{r.reduce(breadth, lanes, ceilDiv(r.items, r.run), true, within)}
	}
	if r.carries() {
		k.Prepare = func(launch *flow.Launch) error {
			r.begin(launch.First, launch.Steps)
			return nil
		}
		k.Count = func(int) int { return r.finished() * r.produce }
	}
	return k
}
