package pothos

import (
	"cmp"
	"fmt"
	"math"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/flowrun/flowrun/blocks/opencl"
	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/internal/block/params"
	"github.com/flowrun/flowrun/internal/syntax/document"
)

const mostStep = 1 << 20

var (
	deviceID   = regexp.MustCompile(`^\d+:\d+$`)
	groupWords = regexp.MustCompile(`\b(?:get_local_|get_group_id|get_num_groups|barrier)|work_group_`)
)

// pointer is a kernel's argument. Pothos hands a kernel bytes, so the type of
// the port's items need not be the one that the kernel declares.
type pointer struct {
	name           string
	declared, item flow.Type
}

// ratio is how many of the kernel's values an item holds.
func (p pointer) ratio() float64 { return float64(p.item.Size()) / float64(p.declared.Size()) }

// kernel is a /blocks/opencl_kernel while it is written.
type kernel struct {
	*block
	ours    opencl.Kernel
	source  entry // source or code
	in, out []pointer
	device  entry
	local   int // work-items in a group
}

func writeKernel(c *chain) {
	k := &kernel{block: c.block, device: entry{"device", c.get("deviceId")}}
	if !deviceID.MatchString(k.device.String()) {
		c.wrong("deviceId", k.device.value, `"PLATFORM:DEVICE", such as "0:0"`)
	}
	k.local = k.whole("localSize", 1, mostStep)
	k.ours.LocalSize, k.ours.WorkItems = k.local, k.local
	if k.read() {
		k.write()
	}
}

// read matches the kernel's arguments to the ports: first the inputs, then the outputs.
func (k *kernel) read() bool {
	inTypes, outTypes := k.list("inputTypes"), k.list("outputTypes")
	k.source, k.ours.Kernel = entry{"code", k.get("kernelSource")}, k.text("kernelName")
	if text := k.source.String(); strings.HasSuffix(text, ".cl") {
		if k.source = (entry{"source", k.filePath("kernelSource")}); !filepath.IsAbs(text) {
			text = filepath.Join(filepath.Dir(k.importer.name), text)
		}
		k.ours.Source = flow.Path(text)
	} else {
		k.ours.Code = text
		params.SetFolder(&k.ours, filepath.Dir(k.importer.name))
	}
	if k.report.Err() != nil || !k.spend(100, k.pos) || !k.init() {
		return false
	}
	if n := len(k.ours.In) + len(k.ours.Out); n != len(inTypes)+len(outTypes) || len(k.ours.Out) < len(outTypes) || len(inTypes) == 0 {
		k.report.Addf(k.source.pos, "a kernel takes a global pointer for each input, of which there is at least one, and then a writable one for each output",
			"the kernel of %s has %d pointers, %d of them writable, for %d inputs and %d outputs", k.block, n, len(k.ours.Out), len(inTypes), len(outTypes))
		return false
	}
	if written := k.declared(true); len(written) > len(outTypes) {
		for _, p := range written[:len(written)-len(outTypes)] {
			k.ours.Inputs = append(k.ours.Inputs, p.Name)
		}
		if !k.init() {
			return false
		}
	}
	for i, p := range k.declared(false) {
		k.in = append(k.in, k.pointer("inputTypes", inTypes[i], p.Name, p.Type))
	}
	for i, p := range k.declared(true) {
		k.out = append(k.out, k.pointer("outputTypes", outTypes[i], p.Name, p.Type))
	}
	return true
}

// declared returns the kernel's outputs or its inputs, in the signature's order.
func (k *kernel) declared(outputs bool) []flow.Port {
	return slices.DeleteFunc(flow.Ports(&k.ours), func(p flow.Port) bool { return p.Output != outputs })
}

func (k *kernel) init() bool {
	err := k.ours.Init()
	if trial := k.ours; err != nil {
		// Pothos also streams into a constant pointer, which to us is a table.
		if trial.Defines = map[string]any{"constant": "__global", "__constant": "__global"}; trial.Init() == nil {
			k.ours, err = trial, nil
		}
	}
	k.report.Add((&flow.Node{Name: k.id, Pos: k.source.pos}).Blame(err))
	return err == nil
}

// pointer takes a port's type, or as older files have it, its size in bytes.
func (k *kernel) pointer(property string, v value, name string, declared flow.Type) pointer {
	v.pos = k.get(property).pos
	size, isSize := v.real()
	switch {
	case !isSize:
		return pointer{name, declared, cmp.Or(k.typeOf(property, v), flow.I8)}
	case size < 1 || size > mostStep:
		k.wrong(property, v, "types, or sizes in bytes")
	case int(size)%declared.Size() == 0:
		return pointer{name, declared, declared.Elem().Vector(int(size) / declared.Elem().Size())}
	default:
		return pointer{name, declared, flow.U8.Vector(int(size))}
	}
	return pointer{name, declared, declared}
}

// wholeStep returns the fewest items that each factor makes a whole number of, or 0.
func wholeStep(factors ...float64) int {
	for n := 1; n <= mostStep; n++ {
		if !slices.ContainsFunc(factors, func(f float64) bool {
			x := f * float64(n)
			return x < 0.5 || x > 1<<30 || math.Abs(x-math.Round(x)) > 1e-9*x
		}) {
			return n
		}
	}
	return 0
}

func (k *kernel) write() {
	global, production := k.real("globalFactor"), k.real("productionFactor")
	name := param("kernel", k.get("kernelName"))
	if differ(k.in) || differ(k.out) {
		name = k.wrap()
	}
	consume, produce := k.in[0].ratio(), 1.0
	if len(k.out) > 0 {
		produce = production * k.out[0].ratio()
	}
	step := wholeStep(global, production, consume, produce)
	if step > 0 && k.needsWholeGroups(int(math.Round(float64(step)*global))) {
		step = wholeStep(global/float64(k.local), production, consume, produce)
	}
	if !k.spend(cmp.Or(step, mostStep)/16, k.pos) || step == 0 {
		k.report.Addf(k.get("globalFactor").pos, "write the factors as exact fractions above zero, such as 1/3",
			"no step of up to %d items gives %s a whole number of work-items and of outputs", mostStep, k.block)
		return
	}
	p := k.add("", "opencl_kernel", k.device, name)
	if len(k.ours.Inputs) > 0 {
		var names []value
		for _, name := range k.ours.Inputs {
			names = append(names, value{data: name})
		}
		p.set("inputs", list(names))
	}
	if k.ours.Defines != nil {
		p.set("defines", mapping{param("constant", "__global"), param("__constant", "__global")})
	}
	for _, e := range []entry{param("consume", consume), param("produce", produce), param("work_items", global)} {
		if x, _ := e.real(); math.Round(x*float64(step)) != 1 {
			p.set(e.key, math.Round(x*float64(step)))
		}
	}
	if _, given := k.given["localSize"]; given || k.seesGroups() {
		p.params = append(p.params, entry{"local_size", value{data: complex(float64(k.local), 0), pos: k.get("localSize").pos}})
	}
	if step > 1 {
		p.set("tail", "pad")
	}
	p.params = append(p.params, k.source)
	k.ports(p, production)
}

func differ(pointers []pointer) bool {
	return slices.ContainsFunc(pointers, func(p pointer) bool { return p.ratio() != pointers[0].ratio() })
}

// wrap calls the kernel from one whose pointers have the ports' own types. It
// is for ports that move at different speeds through their values.
func (k *kernel) wrap() entry {
	var params, casts []string
	k.ours.Inputs = nil
	for i, p := range slices.Concat(k.in, k.out) {
		qualifier := "global "
		if i < len(k.in) {
			qualifier = "global const "
		}
		if p.item.Len() > 1 {
			k.missingf(k.pos, "%s, with a vector among ports whose sizes differ from the kernel's", k.block)
		}
		params, casts = append(params, qualifier+p.item.OpenCL()+" *"+p.name), append(casts, "(global void *)"+p.name)
	}
	for _, pointers := range [][]pointer{k.in, k.out} {
		for i := range pointers {
			pointers[i].declared = pointers[i].item
		}
	}
	code := k.source.freeze().String()
	if k.source.key == "source" {
		code = fmt.Sprintf("#include %q", code)
	}
	name := k.ours.Kernel + "_on_items"
	code += fmt.Sprintf("\nkernel void %s(%s) {\n  %s(%s);\n}\n", name, strings.Join(params, ", "), k.ours.Kernel, strings.Join(casts, ", "))
	k.source = entry{"code", value{data: code, pos: k.source.pos}}
	return param("kernel", name)
}

// needsWholeGroups asks our block whether it refuses a step of so many work-items.
func (k *kernel) needsWholeGroups(workItems int) bool {
	trial := k.ours
	trial.WorkItems = workItems
	return trial.Init() != nil
}

// seesGroups reports whether results may depend on the size of a group. Where
// they cannot, Pothos's default of 1 would only make the kernel slow.
func (k *kernel) seesGroups() bool {
	found := groupWords.MatchString(k.ours.Code)
	for _, path := range opencl.SourcesOf(&k.ours).Files() {
		text, _ := document.Read(path) // some were only looked for
		found = found || groupWords.Match(text)
	}
	return found
}

func (k *kernel) ports(p *part, production float64) {
	named := func(pointers []pointer, i int) port {
		if len(pointers) == 1 {
			return port{part: p}
		}
		return port{p, pointers[i].name}
	}
	for i, in := range k.in {
		c := &chain{block: k.block}
		k.reinterpret(c, in.name, cmp.Or(k.block.in(strconv.Itoa(i)).item, in.item), in.declared)
		c.join(named(k.in, i), port{})
		k.inputs[strconv.Itoa(i)] = []port{c.first}
	}
	for i, out := range k.out {
		c := &chain{k.block, port{part: p}, named(k.out, i)}
		k.reinterpret(c, out.name, out.declared, out.item)
		k.outputs[strconv.Itoa(i)], k.streams[strconv.Itoa(i)] = c.last, stream{out.item, k.block.in("0").rate * production}
	}
}

// reinterpret gives the same bytes another type.
func (k *kernel) reinterpret(c *chain, name string, from, to flow.Type) {
	if from == to {
		return
	}
	if from.Len() > 1 {
		c.then(name+"_items", "vector_to_stream")
	}
	if a, b := from.Elem(), to.Elem(); a != b {
		unit := map[int]string{1: "uchar", 2: "ushort", 4: "uint", 8: "ulong", 16: "ulong2"}[min(a.Size(), b.Size())]
		step := max(a.Size(), b.Size())
		c.then(name, "opencl_kernel", k.device, param("consume", step/a.Size()), param("produce", step/b.Size()),
			param("work_items", step/min(a.Size(), b.Size())), param("tail", "pad"),
			param("code", fmt.Sprintf("kernel void reinterpret(global const %s *in, global %s *out) {\n"+
				"  ((global %s *)out)[get_global_id(0)] = ((global const %[3]s *)in)[get_global_id(0)];\n}", a.OpenCL(), b.OpenCL(), unit)),
		).because(fmt.Sprintf("the bytes of %s, as %s", a, b))
	}
	if to.Len() > 1 {
		c.then(name+"_vectors", "stream_to_vector", param("size", to.Len()), param("tail", "pad"))
	}
}
