package opencl

import (
	"errors"
	"fmt"
	"slices"

	"github.com/flowrun/flowrun/blocks/opencl/internal/clc"
	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/internal/suggest"
)

// Kernel runs a user's OpenCL kernel. Its ports come from the kernel's
// signature and carry the arguments' names: a global const T* is an input and a
// global T* an output. A kernel with no input is a source.
type Kernel struct {
	// In and Out are made by Init, in the order of the signature.
	In  []flow.Input
	Out []flow.Output

	Source flow.Path `param:"source,live" doc:"The .cl file, which may #include others. Give this or code."`
	Code   string    `param:"code,live" doc:"The OpenCL C text itself. Give this or source."`
	Kernel string    `param:"kernel,live" doc:"The kernel's name; optional where the program has one."`
	// Args takes Go numbers, complex numbers for two-lane vectors, slices or
	// arrays for vectors and tables, and [Local].
	Args      map[string]any `param:"args,live" doc:"Values by argument name: scalars, vectors, tables (a list) for pointers, and {local: ITEMS} for local memory."`
	State     map[string]int `param:"state" doc:"{NAME: ITEMS}: zeroed device buffers that last from launch to launch."`
	Inputs    []string       `param:"inputs" doc:"The arguments that are inputs, for a kernel that does not mark them const."`
	Outputs   []string       `param:"outputs" doc:"The arguments that are outputs; other ports are then inputs."`
	Consume   int            `param:"consume" default:"1" min:"1" max:"1Gi" doc:"Items that one step reads from each input."`
	Produce   int            `param:"produce" default:"1" min:"1" max:"1Gi" doc:"Items that one step writes to each output."`
	WorkItems int            `param:"work_items" default:"1" min:"1" max:"1Gi" doc:"Work-items that one step runs."`
	History   int            `param:"history" min:"0" max:"1Gi" doc:"Earlier items that precede the new ones in each input; zeros at the start."`
	Tail      string         `param:"tail" default:"drop" choices:"drop|pad" doc:"Whether a last, partial step is dropped with a warning or padded with zeros."`
	LocalSize int            `param:"local_size" min:"0" doc:"Work-items in a work-group; chosen for the device when absent."`
	Defines   map[string]any `param:"defines,live" doc:"Macros by name, as with -D. A value is a number, a name or an expression."`
	Options   string         `param:"options,live" doc:"Build options, such as -cl-fast-relaxed-math."`
	Include   []flow.Path    `param:"include" doc:"Folders searched for an #include, after the including file's own."`

	// Folder is searched last for an #include in Code. A topology sets it to its own.
	Folder string `param:"folder,live,hidden"`
	// Texts has, by path, what Init found on the disk. A file in it is not read
	// again, so a change to another parameter cannot pick up a half-made edit.
	Texts clc.Snapshot `param:"texts,live,hidden"`

	signature *signature
	frame     frame
	resident  *resident // from the first Build until Close
}

// Local is the value, in [Kernel.Args], of an argument that points to local
// memory: how many values each work-group gets.
type Local int

// signature is a kernel with a meaning given to each of its arguments.
type signature struct {
	program   *clc.Program
	kernel    *clc.Kernel
	options   string // for the compiler
	arguments []argument
	localSize int // 0 leaves it to the device
}

// Init reads the kernel's signature and makes the ports.
func (k *Kernel) Init() error {
	seen := clc.Snapshot{}
	s, err := k.read(nil, seen)
	if k.Texts = seen; err != nil {
		return err
	}
	if ports := s.ports(); k.signature == nil || !slices.Equal(ports, k.signature.ports()) {
		if k.resident != nil {
			return s.kernel.Fault("the kernel's ports cannot change while it runs", "keep the names, types and order of its inputs and outputs")
		}
		k.In, k.Out = nil, nil
		for _, p := range ports {
			if p.Output {
				k.Out = append(k.Out, flow.NewOutput(p.Name, p.Type))
			} else {
				k.In = append(k.In, flow.NewInput(p.Name, p.Type))
			}
		}
	}
	k.signature = s
	return nil
}

// read finds the signature as a compiler with these macros sees it, or as a
// usual one does where they are nil.
func (k *Kernel) read(macros map[string]string, seen clc.Snapshot) (*signature, error) {
	input, options, err := k.input(macros)
	if err != nil {
		return nil, err
	}
	if input.Snapshot, input.Seen = k.Texts, seen; k.Code != "" && k.Folder != "" {
		input.Folders = append(input.Folders, k.Folder)
	}
	s := &signature{options: options}
	if s.program, err = clc.Read(input); err != nil {
		return nil, err
	}
	if s.kernel, err = k.choose(s.program); err != nil {
		return nil, err
	}
	var errArguments, errGroups error
	s.arguments, errArguments = k.assign(s.kernel)
	s.localSize, errGroups = k.groups(s.kernel)
	return s, errors.Join(errArguments, errGroups)
}

func (k *Kernel) choose(p *clc.Program) (*clc.Kernel, error) {
	var names []string
	for _, kernel := range p.Kernels {
		if kernel.Name == k.Kernel || k.Kernel == "" && len(p.Kernels) == 1 {
			return kernel, nil
		}
		names = append(names, kernel.Name)
	}
	fault := &flow.Error{Param: "kernel", Hint: suggest.Name(k.Kernel, "kernels", names)}
	switch {
	case len(names) == 0:
		fault.Param, fault.Message = k.sourceParam(), "the source defines no kernel"
		fault.Hint = "write one like kernel void scale(global const float *in, global float *out) { ... }"
	case k.Kernel == "":
		fault.Message = fmt.Sprintf("the source defines %d kernels, so the parameter \"kernel\" must name one", len(names))
	default:
		fault.Message = fmt.Sprintf("the source has no kernel %q", k.Kernel)
	}
	return nil, fault
}

func (k *Kernel) sourceParam() string {
	if k.Source != "" {
		return "source"
	}
	return "code"
}

func (s *signature) ports() []flow.Port {
	var ports []flow.Port
	for _, a := range s.arguments {
		if a.role == input || a.role == output {
			ports = append(ports, flow.Port{Name: a.Name, Type: a.Type.Item(), Output: a.role == output})
		}
	}
	return ports
}

// Close frees the block's state and tables.
func (k *Kernel) Close() error {
	err := k.resident.release()
	k.resident = nil
	return err
}
