package opencl

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/flowrun/flowrun/blocks/opencl/internal/clc"
	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/internal/diag/suggest"
)

// mention is the user's naming of an argument in one of the block's parameters.
type mention struct{ list, name string }

func (m mention) fault(message, hint string) error {
	param := m.list
	if m.list == "args" || m.list == "state" || m.list == "scratch" {
		param += "." + m.name
	}
	return &flow.Error{Param: param, Message: message, Hint: hint}
}

// gather makes one argument of all the parameters with the same name. It is
// const only if no kernel writes it.
func (s *signature) gather() (errs []error) {
	index := map[string]int{}
	for i := range s.stages {
		st := &s.stages[i]
		for _, p := range st.kernel.Params {
			at, known := index[p.Name]
			if !known || p.Name == "" {
				at, index[p.Name], s.arguments = len(s.arguments), len(s.arguments), append(s.arguments, argument{Param: p})
			}
			a := &s.arguments[at]
			if sameType := a.Type == p.Type || p.Type.Struct != nil && a.Type.Struct == p.Type.Struct; !sameType || a.Pointer != p.Pointer || a.Space != p.Space {
				errs = append(errs, p.Fault(fmt.Sprintf("the argument %q is a %s here, but a %s in an earlier kernel", p.Name, p, a.Param),
					"a block's kernels share the arguments of the same name, so give it one type or two names"))
			}
			a.Const, st.uses = a.Const && p.Const, append(st.uses, at)
		}
	}
	return errs
}

// assign gives each argument its role and value, and returns every fault.
func (k *Kernel) assign(s *signature) error {
	errs := s.gather()
	mentions, unknown := k.mentions(s)
	errs = append(errs, unknown...)
	for i := range s.arguments {
		a := &s.arguments[i]
		err := supported(a.Param)
		if m, ok := mentions[a.Name]; err == nil && ok {
			err = k.assignMentioned(a, m)
		} else if err == nil {
			err = k.assignOther(a)
		}
		switch a.role {
		case output:
			a.step = max(1, k.Produce)
		case input:
			a.step, a.history = max(1, k.Consume), k.History
		}
		errs = append(errs, err)
	}
	errs = append(errs, k.assignPorts(s)...)
	for _, a := range s.withRole(input) {
		if a.Type.Dims() > 0 && a.history%a.step != 0 {
			errs = append(errs, faultf("history", fmt.Sprintf("make it a multiple of consume, which is %d", a.step),
				"the image %q has a row for each step, so history must be whole rows", a.Name))
		}
	}
	err := errors.Join(errs...)
	if kernel := s.stages[0].kernel; err == nil && len(s.ports()) == 0 {
		err = kernel.Fault(fmt.Sprintf("the kernel %q has no input and no output", kernel.Name),
			"a global const T* argument is an input, and a global T* an output")
	}
	return err
}

// mentions finds the argument that each name in the block's parameters means.
func (k *Kernel) mentions(s *signature) (map[string]mention, []error) {
	var names, pointers []string
	for _, a := range s.arguments {
		if a.Offset {
			pointers = append(pointers, a.Name)
		} else {
			names = append(names, a.Name)
		}
	}
	lacking := fmt.Sprintf("the kernel %q has", s.stages[0].kernel.Name)
	if len(s.stages) > 1 {
		lacking = "the kernels have"
	}
	names = append(names, pointers...) // of two equally likely names, the first is suggested
	mentions := map[string]mention{}
	var errs []error
	note := func(list string, given []string) {
		for _, name := range given {
			m := mention{list, name}
			meant, found := suggest.Match(name, names)
			if earlier, twice := mentions[meant]; !found {
				errs = append(errs, m.fault(fmt.Sprintf("%s no argument %q", lacking, name), suggest.Name(name, "arguments", names)))
			} else if twice {
				errs = append(errs, m.fault(fmt.Sprintf("the argument %q is named in %s and again in %s", meant, earlier.list, list), "keep one"))
			} else {
				mentions[meant] = m
			}
		}
	}
	note("args", slices.Sorted(maps.Keys(k.Args)))
	note("state", slices.Sorted(maps.Keys(k.State)))
	note("scratch", slices.Sorted(maps.Keys(k.Scratch)))
	note("counts", strings.Fields(k.Counts))
	note("inputs", k.Inputs)
	note("outputs", k.Outputs)
	return mentions, errs
}

func supported(p clc.Param) error {
	switch {
	case p.Name == "":
		return p.Fault("this argument lacks a type or a name", "write it like global const float *in")
	case p.Type.Dims()%2 == 1 && !p.Const:
		return p.Fault(fmt.Sprintf("the %s %q is written, but only an image2d_t can be an output", p.Type.Name, p.Name), "write to an image2d_t or to a global pointer")
	case !p.Pointer && (p.Type.Dims() > 0 || p.Type.IsSampler()):
	case p.Type.Part == 0:
		return p.Fault(fmt.Sprintf("the argument %q has the type %s, which a block cannot pass", p.Name, p.Type.Name),
			"use a number or a vector, a struct of those and of arrays of them, image1d_t, image2d_t, image3d_t or sampler_t")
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
	case !a.streams() || m.list == "state" && !a.Offset:
		return m.fault(fmt.Sprintf("%s, so it cannot be in %s", is, m.list), "declare it as a global pointer, or give it a value in args")
	case m.list == "inputs":
		a.role = input
	case a.Const:
		return m.fault(fmt.Sprintf("%s, which the kernel cannot write, so it cannot be in %s", is, m.list), "take away its const")
	case m.list == "outputs":
		a.role = output
	case m.list == "counts":
		if a.role, a.step = counts, 1; a.Type != clc.Builtin("uint") && a.Type != clc.Builtin("int") {
			return m.fault(is+", so it cannot be the counts", "declare it as global uint*")
		}
	case m.list == "scratch":
		items, most := k.Scratch[m.name], mostBufferBytes/a.valueSize()
		if items < 1 || items > most {
			return m.fault(fmt.Sprintf("the scratch %q has %d items a step", a.Name, items), fmt.Sprintf("give it 1 to %d, which is 1 GiB", most))
		}
		a.role, a.step = scratch, items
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
	case a.streams() && (a.Const || len(k.Outputs) > 0):
		a.role = input
	case a.streams():
		a.role = output
	case a.filled() != 0:
		a.role = a.filled()
	default:
		example := a.example()
		if a.Pointer && a.Space == "constant" {
			example += "; or, to make it an input, declare it global const"
		}
		return faultf("args", fmt.Sprintf("add it to args, like %s: %s", a.Name, example),
			"the kernel's argument %q (%s) has no value", a.Name, a.Param)
	}
	return nil
}
