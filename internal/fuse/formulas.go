package fuse

import (
	_ "embed"
	"encoding/binary"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/flowrun/flowrun/cl"
	"github.com/flowrun/flowrun/dma"
	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/internal/folding"
	"github.com/flowrun/flowrun/kernel/program"
)

// Helpers is OpenCL C that defines cmul, cdiv, conj, cabs, carg and cexpi.
//
//go:embed complex.cl
var Helpers string

// Noise is the part of a formula that makes Gaussian noise.
//
//go:embed noise.cl
var Noise string

// A device need take only 1024 bytes of arguments. Values past this many bytes
// go into a buffer instead.
const argumentBudget = 512

var (
	argName     = regexp.MustCompile(`^[A-Za-z_]\w*$`)
	takenName   = regexp.MustCompile(`^(x\d*|y|n|(flow|FLOW)_.*)$`)
	usesDouble  = regexp.MustCompile(`\b(convert_|as_)?double(2|3|4|8|16)?\b`)
	usesIndex   = regexp.MustCompile(`\bn\b`)
	elementType = map[reflect.Type]flow.Type{
		reflect.TypeFor[float32](): flow.F32, reflect.TypeFor[float64](): flow.F64,
		reflect.TypeFor[int8](): flow.I8, reflect.TypeFor[uint8](): flow.U8,
		reflect.TypeFor[int16](): flow.I16, reflect.TypeFor[uint16](): flow.U16,
		reflect.TypeFor[int32](): flow.I32, reflect.TypeFor[uint32](): flow.U32,
		reflect.TypeFor[int64](): flow.I64, reflect.TypeFor[uint64](): flow.U64,
		reflect.TypeFor[complex64](): flow.CF32, reflect.TypeFor[complex128](): flow.CF64,
		reflect.TypeFor[[2]uint8](): flow.CU8, reflect.TypeFor[[2]int8](): flow.CI8,
		reflect.TypeFor[[2]int16](): flow.CI16, reflect.TypeFor[[2]int32](): flow.CI32,
	}
)

// constant is a kernel argument that is the same in every launch.
type constant struct {
	declared, name string
	value          []byte
	table          bool
	counter        *cl.Mem // which may be null
}

// formulas gathers the functions and constants of one kernel's formulas.
type formulas struct {
	device    *dma.Device
	stages    []folding.Inline
	functions []string // one for each stage
	constants []constant
	size      int // of the constants, as arguments
	spill     int // 1 + the index of the constant that holds values past the budget
	buffers   []dma.Buffer
	reports   []string // a statement for each stage that counts what it clips
}

// chain adds stages, of which each feeds the next. It returns statements that
// return the last one's element, given the first one's as flow_x0, flow_x1…
// and their index in the launch's stream as flow_n.
func (f *formulas) chain(stages []folding.Inline) (string, error) {
	var body strings.Builder
	var inputs []string
	for i := range stages[0].In {
		inputs = append(inputs, fmt.Sprint("flow_x", i))
	}
	for i, s := range stages {
		if len(s.In) != len(inputs) || i > 0 && s.In[0] != stages[i-1].Out {
			return "", &flow.Error{Block: s.Name, Message: fmt.Sprintf("its inputs %v do not follow from the formula before it", s.In)}
		}
		call, err := f.add(s, inputs)
		if err != nil {
			return "", err
		}
		inputs = []string{fmt.Sprint("flow_y", i)}
		fmt.Fprintf(&body, "  const %s %s = %s;\n", s.Out.OpenCL(), inputs[0], call)
	}
	return body.String() + "  return " + inputs[0] + ";\n", nil
}

// add makes a function of s, and returns a call of it.
func (f *formulas) add(s folding.Inline, inputs []string) (string, error) {
	var params []string
	alias := ""
	for i, t := range s.In {
		params = append(params, fmt.Sprintf("%s x%d", t.OpenCL(), i))
		alias = s.In[0].OpenCL() + " x = x0; "
	}
	index := "0"
	if usesIndex.MatchString(s.Formula.Code) {
		skew := binary.LittleEndian.AppendUint64(nil, uint64(s.Skew*int64(s.Out.Len())))
		index = "flow_n + " + f.value("ulong", skew)
	}
	params, args := append(params, "ulong n"), append(slices.Clone(inputs), index)
	types := append([]flow.Type{s.Out}, s.In...)
	for _, name := range slices.Sorted(maps.Keys(s.Formula.Args)) {
		t, data, table := encode(s.Formula.Args[name])
		switch {
		case !argName.MatchString(name) || takenName.MatchString(name):
			return "", &flow.Error{Block: s.Name, Message: fmt.Sprintf("a formula's argument cannot be named %q", name)}
		case t == 0:
			return "", &flow.Error{
				Block: s.Name, Message: fmt.Sprintf("the formula's argument %q is a Go %T", name, s.Formula.Args[name]),
				Hint: "use an element type, such as float32, int32 or complex64, or a slice of one",
			}
		case table:
			declared := "global const " + t.OpenCL() + " *restrict"
			params, args = append(params, declared+" "+name), append(args, f.constant(declared, data, true))
		default:
			params, args = append(params, t.OpenCL()+" "+name), append(args, f.value(t.OpenCL(), data))
		}
		types = append(types, t)
	}
	double := usesDouble.MatchString(s.Formula.Code) || slices.ContainsFunc(types, func(t flow.Type) bool { return t.Part() == flow.F64 })
	if double && !f.device.Has("cl_khr_fp64") {
		return "", NoDouble(f.device, s.Name)
	}
	code := s.Formula.Code
	if strings.Contains(code, "flow_clipped") {
		params, args = append(params, "uint *flow_tally"), append(args, f.tally(s.Clips))
		code = "uint flow_clipped = 0;\n" + code + "\n;*flow_tally += flow_clipped;"
	}
	name, out := fmt.Sprint("flow_formula", len(f.stages)), s.Out.OpenCL()
	f.stages = append(f.stages, s)
	f.functions = append(f.functions, fmt.Sprintf("FLOW_INLINE %s %s(%s) {\n  %s%s y;\n  {\n%s\n  ;}\n  return y;\n}\n",
		out, name, strings.Join(params, ", "), alias, out, code))
	return name + "(" + strings.Join(args, ", ") + ")", nil
}

// tally returns a pointer to a private count, which FLOW_REPORT adds to counter.
// An atomic operation in the formula itself would keep a loop from being vectorised.
func (f *formulas) tally(counter dma.View) string {
	buffer := f.constant("global uint *", make([]byte, 8), false)
	f.constants[len(f.constants)-1].counter = &counter.Mem
	at := f.value("uint", binary.LittleEndian.AppendUint32(nil, uint32(counter.Offset/4)))
	own := fmt.Sprintf("flow_tallies[%d]", len(f.reports))
	f.reports = append(f.reports, fmt.Sprintf("if (%s && %s) atomic_add(%[2]s + %s, %[1]s);", own, buffer, at))
	return "&" + own
}

// NoDouble is the fault of a block that needs double precision on a device
// without it.
func NoDouble(d *dma.Device, block string) *flow.Error {
	return &flow.Error{
		Block:   block,
		Message: fmt.Sprintf("it needs double precision (cl_khr_fp64), which %s lacks", d.Name),
		Hint:    "use f32 or cf32, or give the block another device",
	}
}

// encode returns a zero type for a value that a kernel cannot take.
func encode(value any) (t flow.Type, data []byte, table bool) {
	goType := reflect.TypeOf(value)
	if table = goType != nil && goType.Kind() == reflect.Slice; table {
		goType = goType.Elem()
	}
	if t = elementType[goType]; t != 0 {
		data, _ = binary.Append(nil, binary.LittleEndian, value) // every element has a fixed size
	}
	return t, data, table
}

// value returns an expression for a constant of an element type.
func (f *formulas) value(typeName string, data []byte) string {
	if f.size+len(data) <= argumentBudget {
		return f.constant(typeName, data, false)
	}
	if f.spill == 0 {
		f.constant("global const uchar *restrict", nil, true)
		f.spill = len(f.constants)
	}
	c := &f.constants[f.spill-1]
	at := (len(c.value) + len(data) - 1) / len(data)
	c.value = append(append(c.value, make([]byte, at*len(data)-len(c.value))...), data...)
	return fmt.Sprintf("((global const %s *)%s)[%d]", typeName, c.name, at)
}

func (f *formulas) constant(declared string, value []byte, table bool) string {
	const pointerSize = 8
	name := fmt.Sprint("flow_c", len(f.constants))
	f.constants = append(f.constants, constant{declared: declared, name: name, value: value, table: table})
	if f.size += pointerSize; !table {
		f.size += max(0, len(value)-pointerSize)
	}
	return name
}

// source returns the helpers and functions, and two macros that continue a
// list with the constants: FLOW_CONSTANT_PARAMS and FLOW_CONSTANTS. A chain runs
// between FLOW_TALLY and FLOW_REPORT, which count what it clips.
func (f *formulas) source() string {
	var params, args strings.Builder
	for _, c := range f.constants {
		fmt.Fprintf(&params, ", %s %s", c.declared, c.name)
		fmt.Fprintf(&args, ", %s", c.name)
	}
	return fmt.Sprintf("%s%s#define FLOW_CONSTANT_PARAMS %s\n#define FLOW_CONSTANTS %s\n"+
		"#define FLOW_TALLY uint flow_tallies[%d] = {0};\n#define FLOW_REPORT %s\n",
		Helpers, strings.Join(f.functions, ""), &params, &args, max(1, len(f.reports)), strings.Join(f.reports, " "))
}

// kernel builds a kernel and sets its constants, from the argument first on.
func (f *formulas) kernel(source, options, name string, first int) (*program.Kernel, error) {
	// Drivers print their remarks on wide vectors and constant conditions to the
	// terminal, and the user can neither see nor change this source.
	k, err := program.NewKernel(f.device, source, "-w "+options, name)
	if err != nil {
		return nil, f.blame(err)
	}
	if err = f.upload(); err == nil {
		args := k.Args(first)
		for i, c := range f.constants {
			switch {
			case c.table:
				args.Mem(f.buffers[i].Mem)
			case c.counter != nil:
				args.Mem(*c.counter)
			default:
				args.Bytes(c.value)
			}
		}
		err = args.Err()
	}
	if err != nil {
		k.Release()
		return nil, err
	}
	return k, nil
}

// upload gives each table that has none its buffer. An empty table is null.
func (f *formulas) upload() (err error) {
	for _, c := range f.constants[len(f.buffers):] {
		var b dma.Buffer
		if c.table && len(c.value) > 0 {
			if b, err = f.device.NewBufferOf(c.value); err != nil {
				return err
			}
		}
		f.buffers = append(f.buffers, b)
	}
	return nil
}

func (f *formulas) release() {
	for i := range f.buffers {
		_ = f.buffers[i].Release() // fails only for a handle that is not a buffer
	}
	f.buffers = nil
}

// blame finds the formula at fault by compiling each alone, which needs
// nothing from the wording of a driver's log.
func (f *formulas) blame(err error) error {
	var failed *cl.BuildError
	if !errors.As(err, &failed) {
		return err
	}
	for i, function := range f.functions {
		if _, alone := program.Build(f.device, Helpers+function, ""); errors.As(alone, &failed) {
			return &flow.Error{
				Block:   f.stages[i].Name,
				Message: fmt.Sprintf("its formula does not compile on %s: %s", f.device.Name, f.stages[i].Formula.Code),
				Hint:    strings.TrimSpace(failed.Log), Err: alone,
			}
		}
	}
	return err
}
