package fuse

import (
	"fmt"
	"strings"

	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/internal/folding"
	"github.com/flowrun/flowrun/kernel/program"
)

// Ends is the input and output of a kernel that has one of each, with the
// target's [folding.Neighbours] folded in. The kernel is written once,
// against these macros, whatever is folded:
//
//	FLOW_PARAMS           the leading parameters of the kernel, or of a helper function
//	FLOW_ARGS             passes them on to such a function
//	FLOW_LOAD(i)          element i of the launch's window, history first
//	FLOW_STORE(i, value)  writes element i of the launch's output
//	FLOW_IN, FLOW_OUT     the block's own element types, such as float2
//	FLOW_BEFORE           how many formulas each load runs
//	FLOW_AFTER            how many formulas each store runs
//
// For example:
//
//	kernel void smooth(FLOW_PARAMS, float gain) {
//	    size_t i = get_global_id(0);
//	    FLOW_STORE(i, gain * (FLOW_LOAD(i) + FLOW_LOAD(i + 1)));
//	}
//
// is built and launched by:
//
//	ends, err := fuse.NewEnds(target, flow.F32, flow.F32, 1, 1)
//	kernel, err := ends.Kernel(source, "", "smooth")
//
//	args := ends.Bind(kernel, launch) // in each Launch
//	program.Value(&args, gain)
//	err = errors.Join(args.Err(), kernel.Run(launch.Queue, launch.Steps))
//
// and the launcher's Release releases both kernel and ends.
//
// Indices count elements, also in a stream of vectors, and must lie within the
// window or the output: nothing is checked. A load gives zero before the start
// of the stream and in the launch's Padding, whatever the formulas make of
// zero. Each macro evaluates its arguments once. With nothing folded they are
// plain pointer accesses; otherwise every load runs the formulas again, so a
// kernel that reads an element many times keeps it in local or private memory.
// The output cannot be read back, since it may hold another type.
//
// The [Helpers] are defined too.
type Ends struct {
	formulas         formulas
	preamble         string
	stored, written  int    // bytes in an element of the launch's input and output
	inLen, outLen    uint64 // elements in an item
	history, consume uint64
	before, after    bool
	varying          int // the parameters that Bind sets
}

// NewEnds prepares the ends of a block whose own streams have the types in and
// out, and whose shape has this history and consume, in items. A fault in a
// formula, here or from Kernel, is a [*flow.Error] that names its block.
func NewEnds(target *flow.Target, in, out flow.Type, history, consume int) (*Ends, error) {
	around := folding.Of(target)
	e := &Ends{
		formulas: formulas{device: target.Device},
		inLen:    uint64(in.Len()), outLen: uint64(out.Len()),
		history: uint64(history), consume: uint64(consume),
		before: len(around.Before) > 0, after: len(around.After) > 0,
	}
	if (in.Part() == flow.F64 || out.Part() == flow.F64) && !target.Device.Has("cl_khr_fp64") {
		return nil, NoDouble(target.Device, "")
	}
	stored, written := in, out
	load, store := "(flow_in + flow_in_at)[i]", "((flow_out + flow_out_at)[i] = (value))"
	var functions string
	if e.before {
		body, err := e.single(around.Before)
		if err != nil {
			return nil, err
		}
		stored, load = around.Before[0].In[0], "flow_load(FLOW_ARGS, i)"
		functions += fmt.Sprintf(loadFunctions, stored.OpenCL(), body)
	}
	if e.after {
		body, err := e.single(around.After)
		if err != nil {
			return nil, err
		}
		written, store = around.After[len(around.After)-1].Out, "flow_store(FLOW_ARGS, i, value)"
		functions += fmt.Sprintf(storeFunctions, written.OpenCL(), body)
	}
	e.stored, e.written = stored.Elem().Size(), written.Elem().Size()
	params, args := e.parameters(stored, written)
	e.varying = len(params)
	e.preamble = e.formulas.source() + fmt.Sprintf(endMacros, strings.Join(params, ", "), strings.Join(args, ", "),
		load, store, in.OpenCL(), out.OpenCL(), len(around.Before), len(around.After)) + functions + "#line 1\n"
	return e, nil
}

const endMacros = `#define FLOW_PARAMS %s FLOW_CONSTANT_PARAMS
#define FLOW_ARGS %s FLOW_CONSTANTS
#define FLOW_LOAD(i) %s
#define FLOW_STORE(i, value) %s
#define FLOW_IN %s
#define FLOW_OUT %s
#define FLOW_BEFORE %d
#define FLOW_AFTER %d
`

// The flow_real elements from flow_zeros on are the stream's own. The formulas
// run on the others too, so that a load selects and does not branch.
const loadFunctions = `FLOW_INLINE FLOW_IN flow_before(%s flow_x0, ulong flow_n FLOW_CONSTANT_PARAMS) {
  FLOW_TALLY
%s}
FLOW_INLINE FLOW_IN flow_load(FLOW_PARAMS, size_t i) {
  const FLOW_IN value = flow_before((flow_in + flow_in_at)[i], flow_in_first + i FLOW_CONSTANTS);
  return (uint)i - flow_zeros < flow_real ? value : (FLOW_IN)(0);
}
`

const storeFunctions = `FLOW_INLINE %s flow_after(FLOW_OUT flow_x0, ulong flow_n, uint *flow_tallies FLOW_CONSTANT_PARAMS) {
%s}
FLOW_INLINE void flow_store(FLOW_PARAMS, size_t i, FLOW_OUT value) {
  FLOW_TALLY
  (flow_out + flow_out_at)[i] = flow_after(value, flow_out_first + i, flow_tallies FLOW_CONSTANTS);
  FLOW_REPORT
}
`

func (e *Ends) single(chain []folding.Inline) (string, error) {
	if len(chain[0].In) != 1 {
		return "", &flow.Error{Block: chain[0].Name, Message: "only a block with one input can be folded into another"}
	}
	return e.formulas.chain(chain)
}

// parameters lists what Bind sets, in its order.
func (e *Ends) parameters(stored, written flow.Type) (params, names []string) {
	params = []string{
		"global const " + stored.OpenCL() + " *restrict flow_in", "ulong flow_in_at",
		"global " + written.OpenCL() + " *restrict flow_out", "ulong flow_out_at",
	}
	if e.before {
		params = append(params, "ulong flow_in_first", "uint flow_zeros", "uint flow_real")
	}
	if e.after {
		params = append(params, "ulong flow_out_first")
	}
	for _, p := range params {
		names = append(names, p[strings.LastIndexByte(p, ' ')+1:])
	}
	return params, names
}

// Preamble returns the source that Kernel puts first.
func (e *Ends) Preamble() string { return e.preamble }

// Params returns the number of parameters in FLOW_PARAMS, which is the index
// of the kernel's first own argument.
func (e *Ends) Params() int { return e.varying + len(e.formulas.constants) }

// Kernel builds the preamble and source, and makes the named kernel, which
// begins with FLOW_PARAMS. It may be called for several kernels, such as the
// first and last passes of a transform. The caller releases each.
func (e *Ends) Kernel(source, options, name string) (*program.Kernel, error) {
	return e.formulas.kernel(e.preamble+source, options, name, e.varying)
}

// Bind sets the FLOW_PARAMS of a kernel that Kernel made, for one launch. The
// result goes on with the kernel's own arguments, and holds any failure.
func (e *Ends) Bind(kernel *program.Kernel, launch *flow.Launch) program.Args {
	args := kernel.Args(0)
	args.View(launch.In[0], e.stored)
	args.View(launch.Out[0], e.written)
	if e.before {
		zeros := e.history - min(e.history, launch.First)
		end := e.history + uint64(launch.Steps)*e.consume - uint64(launch.Padding)
		program.Value(&args, (launch.First-e.history)*e.inLen) // wraps while there are zeros
		program.Value(&args, uint32(zeros*e.inLen))
		program.Value(&args, uint32((end-zeros)*e.inLen))
	}
	if e.after {
		program.Value(&args, launch.FirstOut*e.outLen)
	}
	if args.Err() != nil {
		return args
	}
	return kernel.Args(e.Params())
}

// Release frees the formulas' tables. A nil Ends may be released.
func (e *Ends) Release() {
	if e != nil {
		e.formulas.release()
	}
}
