package opencl

import (
	"fmt"
	"slices"

	"github.com/flowrun/flowrun/flow"
)

// frame relates the runtime's items and steps to the kernel's. They differ
// where a stream of vectors feeds a pointer to their elements.
type frame struct {
	values  int // of the kernel's, in an input item
	steps   int // of the kernel's, in one of the runtime's
	surplus int // values of history that the runtime gives beyond the kernel's
}

// Setup declares the kernel's steps, history and files.
func (k *Kernel) Setup(setup *flow.Setup) error {
	values, err := k.valuesPerItem(setup.In)
	if err != nil {
		return err
	}
	if k.History > 0 && len(setup.In) == 0 {
		return &flow.Error{Param: "history", Message: "a kernel with no input has no history", Hint: "keep earlier values in state"}
	}
	if k.Counts != "" && (len(setup.In) == 0 || len(setup.Out) == 0) {
		return &flow.Error{Param: "counts", Message: "a kernel with counts needs an input and an output"}
	}
	consume, produce := max(1, k.Consume), max(1, k.Produce)
	steps := values / gcd(values, consume)
	setup.Consume, setup.Produce = steps*consume/values, steps*produce
	setup.History = (k.History + values - 1) / values
	setup.Pad, setup.Frames = k.Tail == "pad", true
	setup.Reads = k.signature.program.Files
	if setup.Variable = k.Counts != ""; k.Binary != "" {
		setup.Reads = append(slices.Clone(setup.Reads), string(k.Binary))
	}
	if k.signature.printsToStdout() {
		setup.Writes = []string{"-"}
	}
	if consume == produce && !setup.Variable {
		setup.Produce = setup.Consume
		for i, out := range setup.Out {
			setup.Out[i].Type = out.Type.Vector(out.Type.Len() * values)
		}
	}
	k.frame = frame{values: values, steps: steps, surplus: setup.History*values - k.History}
	return nil
}

func (k *Kernel) valuesPerItem(streams []flow.Stream) (int, error) {
	values, i := 1, 0
	for _, a := range k.signature.arguments {
		if a.role != input {
			continue
		}
		got, want := streams[i].Type, a.Type.Item()
		switch {
		case got.Len()%want.Len() != 0 && a.Type.Struct != nil:
			return 0, &flow.Error{
				Message: fmt.Sprintf("the input %q is a %s, whose structs come as %s, but it is given %s", a.Name, a.Param, want, got),
				Hint:    fmt.Sprintf("give the source the format %s", want),
			}
		case got.Len()%want.Len() != 0:
			return 0, &flow.Error{
				Message: fmt.Sprintf("the input %q is a %s, which takes vectors of %s, but it is given %s", a.Name, a.Param, want, got),
				Hint:    fmt.Sprintf("declare it as %s*, set consume to %d, and read it with vload%[2]d", want.OpenCL(), want.Len()),
			}
		case i > 0 && got.Len()/want.Len() != values:
			return 0, &flow.Error{
				Message: fmt.Sprintf("the input %q is given %s, but the first is given %s", a.Name, got, streams[0].Type),
				Hint:    "give every input vectors of the same length",
			}
		}
		values, i = got.Len()/want.Len(), i+1
	}
	return values, nil
}

func gcd(a, b int) int {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}
