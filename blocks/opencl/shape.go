package opencl

import (
	"fmt"

	"github.com/flowrun/flowrun/blocks/opencl/internal/clc"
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
	consume, produce := max(1, k.Consume), max(1, k.Produce)
	steps := values / gcd(values, consume)
	setup.Consume, setup.Produce = steps*consume/values, steps*produce
	setup.History = (k.History + values - 1) / values
	setup.Pad, setup.Frames = k.Tail == "pad", true
	setup.Reads = k.signature.program.Files
	if consume == produce {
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

// groups returns the work-group size that the user has fixed, or 0.
func (k *Kernel) groups(kernel *clc.Kernel) (int, error) {
	size, workItems := k.LocalSize, max(1, k.WorkItems)
	if kernel.GroupSize > 0 {
		if size > 0 && size != kernel.GroupSize {
			return 0, otherGroupSize(size, kernel.GroupSize)
		}
		size = kernel.GroupSize
	}
	switch {
	case kernel.Cooperation == "":
	case size == 0 && workItems > 1:
		size = workItems
	case size == 0 || workItems%size != 0:
		return 0, wholeGroups(fmt.Sprintf("works in groups (it uses %s)", kernel.Cooperation), workItems, size)
	}
	return size, nil
}

func otherGroupSize(size, required int) error {
	return &flow.Error{
		Param:   "local_size",
		Message: fmt.Sprintf("local_size is %d, but the kernel's reqd_work_group_size is %d", size, required),
		Hint:    "leave local_size out",
	}
}

func wholeGroups(reason string, workItems, size int) error {
	if size == 0 {
		size = 64
	}
	return &flow.Error{
		Param:   "work_items",
		Message: fmt.Sprintf("the kernel %s, so a step must be whole work-groups, but work_items is %d", reason, workItems),
		Hint: fmt.Sprintf("make work_items a multiple of local_size, with the items that they read and write; "+
			"for one item each: local_size: %d, work_items: %[1]d, consume: %[1]d, produce: %[1]d", size),
	}
}
