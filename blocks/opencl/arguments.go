package opencl

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/flowrun/flowrun/blocks/opencl/internal/clc"
	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/internal/suggest"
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
	itemCount // n_items
	firstItem // first_item
)

type argument struct {
	clc.Param
	role  role
	value []byte // of a scalar or table
	size  int    // bytes of state or local memory
}

// mention is the user's naming of an argument in one of the block's parameters.
type mention struct{ list, name string }

func (m mention) fault(message, hint string) error {
	param := m.list
	if m.list == "args" || m.list == "state" {
		param += "." + m.name
	}
	return &flow.Error{Param: param, Message: message, Hint: hint}
}

// assign gives each argument its role and value, and returns every fault.
func (k *Kernel) assign(kernel *clc.Kernel) ([]argument, error) {
	mentions, errs := k.mentions(kernel)
	var arguments []argument
	for _, p := range kernel.Params {
		a := argument{Param: p}
		err := supported(p)
		if m, ok := mentions[p.Name]; err == nil && ok {
			err = k.assignMentioned(&a, m)
		} else if err == nil {
			err = k.assignOther(&a)
		}
		if (a.role == input || a.role == output) && p.Type.Item() == 0 {
			err = p.Fault(fmt.Sprintf("the port %q cannot be a %s, which has a gap after each three values", p.Name, p),
				fmt.Sprintf("declare it as %s* with a step of 3 items, and use vload3 or vstore3", p.Type.Part.OpenCL()))
		}
		arguments, errs = append(arguments, a), append(errs, err)
	}
	err := errors.Join(errs...)
	if err == nil && !slices.ContainsFunc(arguments, func(a argument) bool { return a.role == input || a.role == output }) {
		err = kernel.Fault(fmt.Sprintf("the kernel %q has no input and no output", kernel.Name),
			"a global const T* argument is an input, and a global T* an output")
	}
	return arguments, err
}

// mentions finds the argument that each name in the block's parameters means.
func (k *Kernel) mentions(kernel *clc.Kernel) (map[string]mention, []error) {
	var names, pointers []string
	for _, p := range kernel.Params {
		if p.Offset {
			pointers = append(pointers, p.Name)
		} else {
			names = append(names, p.Name)
		}
	}
	names = append(names, pointers...) // of two equally likely names, the first is suggested
	mentions := map[string]mention{}
	var errs []error
	note := func(list string, given []string) {
		for _, name := range given {
			m := mention{list, name}
			meant, found := match(name, names)
			if earlier, twice := mentions[meant]; !found {
				errs = append(errs, m.fault(fmt.Sprintf("the kernel %q has no argument %q", kernel.Name, name), suggest.Name(name, "arguments", names)))
			} else if twice {
				errs = append(errs, m.fault(fmt.Sprintf("the argument %q is named in %s and again in %s", meant, earlier.list, list), "keep one"))
			} else {
				mentions[meant] = m
			}
		}
	}
	note("args", slices.Sorted(maps.Keys(k.Args)))
	note("state", slices.Sorted(maps.Keys(k.State)))
	note("inputs", k.Inputs)
	note("outputs", k.Outputs)
	return mentions, errs
}

// match finds a name as written, or else the only one that differs in case.
func match(name string, names []string) (string, bool) {
	if slices.Contains(names, name) {
		return name, true
	}
	similar := slices.DeleteFunc(slices.Clone(names), func(n string) bool { return !strings.EqualFold(n, name) })
	if len(similar) != 1 {
		return "", false
	}
	return similar[0], true
}

func supported(p clc.Param) error {
	switch {
	case p.Name == "":
		return p.Fault("this argument lacks a type or a name", "write it like global const float *in")
	case p.Type.Part == 0:
		return p.Fault(fmt.Sprintf("the argument %q has the type %s, which a block cannot pass", p.Name, p.Type.Name),
			"use char, short, int, long, their unsigned forms, float, double, or a vector of one of them")
	case p.Pointer && p.Space == "":
		return p.Fault(fmt.Sprintf("the pointer %q has no address space", p.Name), "declare it as global "+p.String())
	}
	return nil
}

func (k *Kernel) assignMentioned(a *argument, m mention) error {
	is := fmt.Sprintf("the argument %q is a %s", a.Name, a.Param)
	switch {
	case m.list == "args":
		if err := a.set(k.Args[m.name]); err != nil {
			return m.fault(fmt.Sprintf("%s: %s", is, err.Message), err.Hint)
		}
	case !a.Offset:
		return m.fault(fmt.Sprintf("%s, so it cannot be in %s", is, m.list), "declare it as a global pointer, or give it a value in args")
	case m.list == "inputs":
		a.role = input
	case a.Const:
		return m.fault(fmt.Sprintf("%s, which the kernel cannot write, so it cannot be in %s", is, m.list), "take away its const")
	case m.list == "outputs":
		a.role = output
	default:
		items, most := k.State[m.name], mostBufferBytes/a.Type.Size()
		if items < 1 || items > most {
			return m.fault(fmt.Sprintf("the state %q has %d items", a.Name, items), fmt.Sprintf("give it 1 to %d, which is 1 GiB", most))
		}
		a.role, a.size = state, items*a.Type.Size()
	}
	return nil
}

// assignOther serves an argument that no parameter names.
func (k *Kernel) assignOther(a *argument) error {
	switch {
	case a.Offset && (a.Const || len(k.Outputs) > 0):
		a.role = input
	case a.Offset:
		a.role = output
	case a.filled() != 0:
		a.role = a.filled()
	default:
		example := a.example()
		if a.Pointer && a.Space == "constant" {
			example += "; or, to make it an input, declare it global const"
		}
		return &flow.Error{
			Param:   "args",
			Message: fmt.Sprintf("the kernel's argument %q (%s) has no value", a.Name, a.Param),
			Hint:    fmt.Sprintf("add it to args, like %s: %s", a.Name, example),
		}
	}
	return nil
}

// filled returns the role of an argument that the runtime fills, or 0.
func (a *argument) filled() role {
	switch {
	case a.Pointer || a.Type.Lanes != 1:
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
	if a.Type.Lanes > 1 {
		one = "[1" + strings.Repeat(", 0", a.Type.Lanes-1) + "]"
	}
	switch {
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
