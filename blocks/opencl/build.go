package opencl

import (
	_ "embed"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/flowrun/flowrun/blocks/opencl/internal/clc"
	"github.com/flowrun/flowrun/cl"
	"github.com/flowrun/flowrun/dma"
	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/internal/fuse"
	"github.com/flowrun/flowrun/internal/program"
)

//go:embed workitems.cl
var workItemFunctions string

// PoCL puts this before every use of a built-in function's name, such as
// length or step, also where an argument has that name.
const builtinPrefix = "_cl_"

// Build compiles the kernel for a device. State, and tables that have not
// changed, carry over from the last Build.
func (k *Kernel) Build(target *flow.Target) (flow.Launcher, error) {
	d := target.Device
	s, err := k.signatureOn(d)
	if err != nil {
		return nil, err
	}
	l := &launcher{
		arguments: s.arguments, frame: k.frame,
		consume: max(1, k.Consume), workItems: max(1, k.WorkItems),
	}
	if len(k.In) == 0 {
		l.consume = max(1, k.Produce)
	}
	l.tellSizes = s.kernel.AsksSizes && (s.localSize == 0 || l.workItems%s.localSize != 0)
	if l.kernel, err = k.compile(d, s, l.tellSizes); err != nil {
		return nil, err
	}
	err = errors.Join(s.confirm(l.kernel, d), k.fitGroup(l, s, d), fitMemory(s.arguments, l.kernel, d))
	if err == nil {
		err = k.load(l, d)
	}
	if err != nil {
		l.Release()
		return nil, err
	}
	return l, nil
}

// signatureOn reads the source again, now that the device's macros are known.
func (k *Kernel) signatureOn(d *dma.Device) (*signature, error) {
	s, err := k.read(deviceMacros(d), nil)
	switch {
	case err != nil:
		return nil, err
	case !slices.Equal(s.ports(), k.signature.ports()):
		return nil, s.differs(d, "its ports are not those that were planned")
	case !d.Has("cl_khr_fp64") && slices.ContainsFunc(s.arguments, func(a argument) bool { return a.Type.Part == flow.F64 }):
		return nil, fuse.NoDouble(d, "")
	}
	return s, nil
}

func (s *signature) differs(d *dma.Device, how string) error {
	return s.kernel.Fault(fmt.Sprintf("the kernel %q has another signature on %s: %s", s.kernel.Name, d.Name, how),
		"ports are found before a device is chosen, so let the signature depend on defines and not on the compiler's own macros")
}

func (k *Kernel) compile(d *dma.Device, s *signature, tellSizes bool) (*program.Kernel, error) {
	preamble := ""
	if tellSizes {
		preamble = workItemFunctions
	}
	text := s.program.Rewrite(preamble)
	kernel, err := program.NewKernel(d, text.Source, s.options, s.kernel.Entry)
	var failed *cl.BuildError
	switch {
	case errors.Is(err, cl.InvalidKernelName):
		return nil, s.differs(d, "the compiler does not see it")
	case errors.Is(err, cl.InvalidBuildOptions):
		return nil, &flow.Error{Param: "options", Message: fmt.Sprintf("%s refuses the options %q", d.Name, k.Options), Hint: err.Error(), Err: err}
	case !errors.As(err, &failed):
		return kernel, err
	}
	if faults := text.Faults(failed.Log); faults != nil {
		return nil, faults
	}
	return nil, &flow.Error{Param: k.sourceParam(), Message: "the kernel does not build on " + d.Name, Hint: strings.TrimSpace(failed.Log), Err: err}
}

// confirm holds the signature that was read against the compiler's.
func (s *signature) confirm(kernel *program.Kernel, d *dma.Device) error {
	want := len(s.arguments)
	for _, a := range s.arguments {
		if a.Offset {
			want++
		}
	}
	info, err := kernel.Info()
	if err != nil {
		return err
	}
	if info.NumArgs != want {
		return s.differs(d, "the compiler sees other arguments")
	}
	seen, err := kernel.Kernel.Args()
	if errors.Is(err, cl.KernelArgInfoNotAvailable) { // allowed for a program from the cache
		return nil
	}
	for i := 0; err == nil && i < len(s.arguments); i++ {
		a, got := s.arguments[i], seen[i]
		t := clc.Builtin(strings.TrimRight(got.TypeName, " *"))
		named := slices.Contains([]string{a.Name, clc.Renamed + a.Name, builtinPrefix + a.Name}, got.Name)
		if !named || t.Part != 0 && t != a.Type || a.Pointer && got.Address.String() != a.Space {
			err = s.differs(d, fmt.Sprintf("%s %s is %s %s %s", a.Param, a.Name, got.Address, got.TypeName, got.Name))
		}
	}
	return err
}

// fitGroup settles the work-group size.
func (k *Kernel) fitGroup(l *launcher, s *signature, d *dma.Device) error {
	size := s.localSize
	if required := l.kernel.RequiredSize; required[0] > 0 { // in a form that the reader left alone
		switch {
		case required[1] != 1 || required[2] != 1:
			return s.kernel.Fault(fmt.Sprintf("the kernel requires work-groups of %v, but launches have one dimension", required), "")
		case k.LocalSize > 0 && k.LocalSize != required[0]:
			return otherGroupSize(k.LocalSize, required[0])
		case l.workItems%required[0] != 0:
			return wholeGroups("has a reqd_work_group_size", l.workItems, required[0])
		}
		size = required[0]
	}
	if size > l.kernel.MaxSize {
		limited := "this kernel on " + d.Name
		if l.kernel.MaxSize == d.MaxWorkGroupSize {
			limited = d.Name
		}
		return &flow.Error{
			Param:   "local_size",
			Message: fmt.Sprintf("a work-group of %d is above the limit of %d for %s", size, l.kernel.MaxSize, limited),
			Hint:    fmt.Sprintf("set local_size to %d or less", l.kernel.MaxSize),
		}
	}
	if size > 0 {
		l.kernel.Group = size
	} else if !s.kernel.AsksSizes && s.kernel.Cooperation == "" {
		l.kernel.Tune(d)
	}
	return nil
}

// fitMemory checks sizes that some drivers refuse only at launch, or never.
func fitMemory(arguments []argument, kernel *program.Kernel, d *dma.Device) error {
	var errs []error
	check := func(param, what string, size, limit int64, hint string) {
		if size > limit {
			errs = append(errs, &flow.Error{Param: param, Message: fmt.Sprintf("%s needs %d bytes, and %s allows %d", what, size, d.Name, limit), Hint: hint})
		}
	}
	localMemory, localParam := kernel.LocalMemory, "local_size"
	for _, a := range arguments {
		switch size := int64(len(a.value)); {
		case a.role == local:
			localMemory, localParam = localMemory+int64(a.size), "args."+a.Name
		case a.role == state:
			check("state."+a.Name, "the state "+a.Name, int64(a.size), d.MaxAllocation, "")
		case a.role == table && a.Space == "constant":
			check("args."+a.Name, "the constant table "+a.Name, size, d.ConstantMemory, "declare it global const")
		case a.role == table:
			check("args."+a.Name, "the table "+a.Name, size, d.MaxAllocation, "")
		}
	}
	check(localParam, "the kernel's local memory", localMemory, d.LocalMemory, "use smaller work-groups")
	return errors.Join(errs...)
}
