package cl

import (
	"errors"
	"slices"
	"unsafe"

	"github.com/flowrun/flowrun/internal/device/clhook"
)

// Program is a set of kernels, as source or built.
type Program uintptr

// NewProgram makes a program from OpenCL C source.
func (c Context) NewProgram(source string) (Program, error) {
	f := newFrame()
	text, size := f.text(source), len(source)
	return create[Program](f, clhook.Program, clCreateProgramWithSource,
		uintptr(c), 1, pointer(f, &text), pointer(f, &size))
}

// NewProgramFromBinary makes a program from what [Program.Binary] returned for
// the same device and driver. It must still be built. Drivers trust a binary
// whose header is right, so check a stored one against a checksum first.
func (c Context) NewProgramFromBinary(d Device, binary []byte) (Program, error) {
	if len(binary) == 0 {
		return 0, clCreateProgramWithBinary.check(InvalidValue)
	}
	f := newFrame()
	// The copy ends in a zero, since some drivers' binaries are text.
	data, size := f.text(string(binary)), len(binary)
	return create[Program](f, clhook.Program, clCreateProgramWithBinary,
		uintptr(c), 1, pointer(f, &d), pointer(f, &size), pointer(f, &data), 0)
}

// Build compiles and links the program for a device. Where the source, the
// binary or the options are at fault, the error is a [*BuildError].
func (p Program) Build(d Device, options string) error {
	f := newFrame()
	defer f.free()
	return p.explain(d, f.call(clBuildProgram, uintptr(p), 1, pointer(f, &d), f.text(options), 0, 0))
}

// explain adds the log to a failure of the compiler or the linker.
func (p Program) explain(d Device, err error) error {
	var code Status
	errors.As(err, &code)
	switch code {
	case BuildProgramFailure, CompileProgramFailure, LinkProgramFailure, InvalidBinary,
		InvalidBuildOptions, InvalidCompilerOptions, InvalidLinkerOptions:
		// Without a log, the failure itself is still the thing to report.
		q := ask(clGetProgramBuildInfo, uintptr(p), uintptr(d))
		return &BuildError{Log: q.text(cProgramBuildLog), Err: err}
	default:
		return err
	}
}

// Binary returns the program as built for a device.
func (p Program) Binary(d Device) ([]byte, error) {
	q := ask(clGetProgramInfo, uintptr(p))
	devices, sizes := vector[Device](&q, cProgramDevices), vector[int](&q, cProgramBinarySizes)
	if q.err != nil {
		return nil, q.err
	}
	index := slices.Index(devices, d)
	if index < 0 {
		return nil, clGetProgramInfo.check(InvalidDevice)
	}
	if index >= len(sizes) || sizes[index] == 0 {
		return nil, clGetProgramInfo.check(InvalidProgramExecutable)
	}
	f := newFrame()
	defer f.free()
	// Every device gets room, since not every driver skips a NULL entry.
	binaries, addresses := make([][]byte, len(sizes)), make([]uintptr, len(sizes))
	for i, size := range sizes {
		binaries[i] = make([]byte, size)
		addresses[i] = array(f, binaries[i])
	}
	if !q.get(f, cProgramBinaries, uintptr(len(addresses))*unsafe.Sizeof(addresses[0]), array(f, addresses), 0) {
		return nil, q.err
	}
	return binaries[index], nil
}

// BuildStatus is how far a program's build for one device has come.
type BuildStatus int32

// The states of a build.
const (
	BuildSuccess BuildStatus = -iota
	BuildNone
	BuildFailed
	BuildInProgress
)

// BuildInfo describes the last build, compilation or link for one device.
type BuildInfo struct {
	Status  BuildStatus
	Options string
	Log     string // has the warnings of a build that succeeded
}

// BuildInfo describes the program's last build for a device.
func (p Program) BuildInfo(d Device) (BuildInfo, error) {
	q := ask(clGetProgramBuildInfo, uintptr(p), uintptr(d))
	info := BuildInfo{Status: scalar[BuildStatus](&q, cProgramBuildStatus)}
	if info.Status != BuildNone {
		info.Options, info.Log = q.text(cProgramBuildOptions), q.text(cProgramBuildLog)
	}
	return info, q.err
}

// ProgramInfo describes a program.
type ProgramInfo struct {
	Context    Context  `cl:"0x1161"`
	Devices    []Device `cl:"0x1163"`
	Source     string   // empty unless made from source
	Kernels    []string // empty until built
	References int      `cl:"0x1160"`
}

// Info describes the program.
func (p Program) Info() (ProgramInfo, error) {
	q := ask(clGetProgramInfo, uintptr(p))
	info := fields[ProgramInfo](&q)
	info.Source, info.Kernels = q.raw(cProgramSource), q.words(cProgramKernelNames)
	if errors.Is(q.err, InvalidProgramExecutable) {
		return info, nil
	}
	return info, q.err
}

// Retain takes one more reference.
func (p Program) Retain() error { return retain(clhook.Program, clRetainProgram, p) }

// Release gives back one reference.
func (p Program) Release() error { return release(clhook.Program, clReleaseProgram, p) }
