package opencl

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/flowrun/flowrun/blocks/opencl/internal/clc"
	"github.com/flowrun/flowrun/flow"
)

const mostBufferBytes = 1 << 30 // of one state buffer, or of local memory

// role is what a kernel's argument is for.
type role int

const (
	input role = iota + 1
	output
	scalar
	table
	state
	local
	scratch
	counts
	sampler
	itemCount // n_items
	firstItem // first_item
)

type argument struct {
	clc.Param
	role  role
	value []byte // of a scalar or table
	size  int    // bytes of state or local memory
	// step is the values for each step of a port, of scratch or of counts, and
	// history those before an input's first.
	step, history int
	view          flow.Type  // the stream's items, where they are not the kernel's values
	ownShape      bool       // the port is named in Ports
	imageShape    imageShape // of a table that is an image
	sampling      sampling
}

// streams reports whether the argument can have new memory in each launch.
func (a *argument) streams() bool { return a.Offset || a.Type.Dims() == 2 }

// valueSize returns the bytes of one of the kernel's values, or of a pixel.
func (a *argument) valueSize() int { return cmp.Or(a.Type.Size(), flow.F32.Size()) }

// rows returns the image of a stream: a row for each step, after those of history.
func (a *argument) rows(steps int) imageShape {
	return imageShape{extent{[3]int{a.step, a.history/a.step + steps, 1}, 2}, 1}
}

// filled returns the role of an argument that the runtime fills, or 0.
func (a *argument) filled() role {
	switch {
	case a.Pointer || a.Type.Lanes != 1 || a.Type.Struct != nil || a.Type.Half:
	case a.Name == "n_items":
		return itemCount
	case a.Name == "first_item":
		return firstItem
	}
	return 0
}

// example returns a value of the argument, as it is written.
func (a *argument) example() string {
	one := "1"
	if layout := a.Type.Struct; layout != nil {
		one = fmt.Sprintf("{%s: 1, ...}", layout.Fields[0].Name)
	} else if a.Type.Lanes > 1 {
		one = "[1" + strings.Repeat(", 0", a.Type.Lanes-1) + "]"
	}
	switch dims := a.Type.Dims(); {
	case dims > 0:
		return strings.Repeat("[", dims) + "1, 2, ..." + strings.Repeat("]", dims)
	case a.Type.IsSampler():
		return "{filter: linear, addressing: clamp_to_edge, normalized: true}"
	case !a.Pointer:
		return one
	case a.Space == "local":
		return "{local: 64}"
	}
	return fmt.Sprintf("[%s, %[1]s, ...]", one)
}

// set takes a value from args. Its fault has only a message and a hint.
func (a *argument) set(value any) *flow.Error {
	var err error
	switch {
	case a.filled() != 0:
		return &flow.Error{Message: "the runtime fills it in", Hint: "take it out of args, or give it another name"}
	case a.Type.IsSampler():
		a.role = sampler
		a.sampling, err = readSampling(value)
	case a.Type.Dims() > 0 && !a.Const:
		return &flow.Error{Message: "the kernel writes it, so it takes no value", Hint: "declare it read_only"}
	case a.Type.Dims() > 0:
		a.role = table
		a.imageShape, a.value, err = imageBytes(a.Type.Dims(), value)
	case !a.Pointer:
		a.role = scalar
		a.value, err = appendValue(nil, a.Type, value)
	case a.Space == "local":
		a.role = local
		a.size, err = localBytes(a.Type, value)
	default:
		a.role = table
		a.value, err = tableBytes(a.Type, value)
	}
	if err != nil {
		return &flow.Error{Message: err.Error(), Hint: fmt.Sprintf("write it like %s: %s", a.Name, a.example())}
	}
	return nil
}
