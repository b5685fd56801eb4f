package pothos

import (
	"cmp"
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
	local   int // work-items in a group
}

func writeKernel(c *chain) {
	k := &kernel{block: c.block}
	if device := c.get("deviceId"); !deviceID.MatchString(device.String()) {
		c.wrong("deviceId", device, `"PLATFORM:DEVICE", such as "0:0"`)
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
	factors := []float64{production}
	for _, p := range k.in {
		factors = append(factors, p.ratio())
	}
	for _, p := range k.out {
		factors = append(factors, production*p.ratio())
	}
	step := wholeStep(append(factors, global)...)
	if step > 0 && k.needsWholeGroups(int(math.Round(float64(step)*global))) {
		step = wholeStep(append(factors, global/float64(k.local))...)
	}
	if !k.spend(cmp.Or(step, mostStep)/16, k.pos) || step == 0 {
		k.report.Addf(k.get("globalFactor").pos, "write the factors as exact fractions above zero, such as 1/3",
			"no step of up to %d items gives %s a whole number of work-items and of outputs", mostStep, k.block)
		return
	}
	p := k.add("", "opencl_kernel", entry{"device", k.get("deviceId")}, param("kernel", k.get("kernelName")))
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
	k.ports(p, step, production)
	if n := math.Round(global * float64(step)); n != 1 {
		p.set("work_items", n)
	}
	if _, given := k.given["localSize"]; given || k.seesGroups() {
		p.params = append(p.params, entry{"local_size", value{data: complex(float64(k.local), 0), pos: k.get("localSize").pos}})
	}
	if step > 1 || slices.ContainsFunc(p.params, func(e entry) bool { return e.key == "ports" }) {
		p.set("tail", "pad")
	}
	p.params = append(p.params, k.source)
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

// ports connects the kernel's pointers, for a step of so many input items.
func (k *kernel) ports(p *part, step int, production float64) {
	var own mapping // what single ports have in the place of the block's
	describe := func(pointers []pointer, i int, key string, items float64, stream flow.Type) port {
		var entries mapping
		switch values := math.Round(items * pointers[i].ratio()); {
		case i == 0 && values != 1:
			p.set(key, values)
		case pointers[i].ratio() != pointers[0].ratio():
			entries = append(entries, param(key, values))
		}
		if stream != pointers[i].declared {
			entries = append(entries, param("type", stream))
		}
		if entries != nil {
			own = append(own, param(pointers[i].name, entries))
		}
		if len(pointers) == 1 {
			return port{part: p}
		}
		return port{p, pointers[i].name}
	}
	for i, in := range k.in {
		name := strconv.Itoa(i)
		k.inputs[name] = []port{describe(k.in, i, "consume", float64(step), cmp.Or(k.block.in(name).item, in.item))}
	}
	for i, out := range k.out {
		name := strconv.Itoa(i)
		k.outputs[name] = describe(k.out, i, "produce", float64(step)*production, out.item)
		k.streams[name] = stream{out.item, k.block.in("0").rate * production}
	}
	if own != nil {
		p.set("ports", own)
	}
}
