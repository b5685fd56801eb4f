package cl

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/flowrun/flowrun/internal/device/clhook"
)

// Compile compiles the program for [Context.Link]. headers maps the names in
// its #include lines to programs made from their source. Where the source or
// the options are at fault, the error is a [*BuildError].
func (p Program) Compile(d Device, options string, headers map[string]Program) error {
	f := newFrame()
	defer f.free()
	var names []uintptr
	var programs []Program
	for _, name := range slices.Sorted(maps.Keys(headers)) {
		names, programs = append(names, f.text(name)), append(programs, headers[name])
	}
	return p.explain(d, f.call(clCompileProgram, uintptr(p), 1, pointer(f, &d), f.text(options),
		uintptr(len(programs)), array(f, programs), array(f, names), 0, 0))
}

// Link joins compiled programs and libraries into a built program or, with the
// option -create-library, into a library. Where they or the options are at
// fault, the error is a [*BuildError].
func (c Context) Link(d Device, options string, programs ...Program) (Program, error) {
	if len(programs) == 0 {
		return 0, clLinkProgram.check(InvalidValue)
	}
	f := newFrame()
	defer f.free()
	handle, err := f.produce(clLinkProgram, uintptr(c), 1, pointer(f, &d), f.text(options),
		uintptr(len(programs)), array(f, programs), 0, 0)
	linked := Program(handle)
	if linked != 0 {
		clhook.Count(clhook.Program, 1)
	}
	if err != nil {
		// A failed link may still return a program, to carry the log.
		return 0, errors.Join(linked.explain(d, err), linked.Release())
	}
	return linked, nil
}

// NewProgramFromIL makes a program from SPIR-V, where [DeviceInfo.IL] lists it.
// It must still be built.
func (c Context) NewProgramFromIL(il []byte) (Program, error) {
	if err := featureIL.in(c); err != nil {
		return 0, err
	}
	f := newFrame()
	return create[Program](f, clhook.Program, clCreateProgramWithIL, uintptr(c), array(f, il), uintptr(len(il)))
}

// NewProgramFromBuiltIns makes a program of kernels that
// [DeviceInfo.BuiltInKernels] lists.
func (c Context) NewProgramFromBuiltIns(d Device, names ...string) (Program, error) {
	q := ask(clGetDeviceInfo, uintptr(d))
	offered := q.words(cDeviceBuiltInKernels)
	if q.err != nil {
		return 0, q.err
	}
	// Some drivers accept any name here.
	for _, name := range names {
		if !slices.Contains(offered, name) {
			return 0, fmt.Errorf("%w: the device has no built-in kernel %q", clCreateProgramWithBuiltInKernels.check(InvalidValue), name)
		}
	}
	f := newFrame()
	return create[Program](f, clhook.Program, clCreateProgramWithBuiltInKernels,
		uintptr(c), 1, pointer(f, &d), f.text(strings.Join(names, ";")))
}
