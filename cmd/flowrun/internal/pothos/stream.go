package pothos

import (
	"cmp"
	"math"
	"path/filepath"
	"strings"

	"github.com/flowrun/flowrun/flow"
)

var streamKinds = map[string]*kind{
	"/blocks/black_hole":     {role: sink, args: dtypeOnly, write: as("null_sink")},
	"/blocks/copier":         {write: func(*chain) {}},
	"/blocks/converter":      {args: dtypeOnly, write: writeConverter},
	"/blocks/first_n":        {args: args("dtype elems"), fields: []field{{"elems", "", "", "items"}}, write: as("head")},
	"/blocks/skip_first_n":   {args: args("dtype elems"), fields: []field{{"elems", "", "", "items"}}, write: as("skip")},
	"/blocks/finite_release": {args: dtypeOnly, fields: []field{{"total", "setTotalElements", "1024", "items"}}, write: as("head")},
	"/blocks/pacer":          {args: dtypeOnly, fields: []field{{"rate", "setRate", "1", "rate"}}, write: writePacer},
	"/blocks/delay":          {args: dtypeOnly, fields: []field{{"delay", "setDelay", "0", computed}}, write: writeDelay},
	"/blocks/gateway":        {fields: []field{{"mode", "setMode", `"FORWARD"`, computed}}, write: writeGateway},
	"/blocks/binary_file_source": {role: source, args: args("dtype optimizeForStandardFile"), write: writeFileSource, fields: []field{
		{"path", "setFilePath", "", computed},
		{"rewind", "setAutoRewind", "false", "repeat"},
	}},
	"/blocks/binary_file_sink": {role: sink, write: writeFileSink, fields: []field{
		{"path", "setFilePath", "", computed},
		{"enabled", "setEnabled", "true", computed},
	}},
	"/blocks/stream_to_packet": {write: writePackets, fields: []field{
		{"mtu", "setMTU", "0", computed},
		{"frameStartId", "setFrameStartId", `""`, unsupported},
		{"frameEndId", "setFrameEndId", `""`, unsupported},
	}},
	"/blocks/packet_to_stream": {write: writeUnpack, fields: []field{
		{"frameStartId", "setFrameStartId", `""`, unsupported},
		{"frameEndId", "setFrameEndId", `""`, unsupported},
	}},
	"/blocks/evaluator": {role: evaluator, args: args("vars"), signals: []string{"triggered"}, fields: []field{
		{"expr", "setExpression", "", computed},
		{"globals", "setGlobals", "{}", computed},
	}},
	"/comms/signal_probe": {role: sink, args: dtypeOnly, write: writeProbe, fields: []field{
		{"mode", "setMode", `"VALUE"`, computed},
		{"window", "setWindow", "1024", "items"},
		{"rate", "setRate", "0", harmless},
	}},
}

func writePacer(c *chain) {
	p := c.then("", "throttle", c.direct()...)
	c.inputs["setRate"] = []port{{p, "rate"}}
	rate, _ := c.number("rate").real()
	c.gives(stream{c.streams["0"].item, cmp.Or(c.in("0").rate, rate)})
}

func writeDelay(c *chain) {
	switch n := c.whole("delay", math.MinInt32, math.MaxInt32); {
	case n > 0:
		c.then("", "skip", param("items", n)).because("a positive delay in Pothos drops items")
	case n < 0:
		c.then("", "delay", param("items", -n)).because("a negative delay in Pothos puts zeros first")
	}
}

func writeGateway(c *chain) {
	switch c.text("mode") {
	case "FORWARD":
	case "DROP":
		c.then("", "head", param("items", 0)).because("a gateway that drops everything")
	default:
		c.refuse("mode")
	}
}

// filePath keeps a path from meaning a standard stream or the home folder.
func (b *block) filePath(property string) value {
	v := b.get(property)
	text, ok := v.data.(string)
	if !ok || text == "" {
		b.wrong(property, v, "a file's path")
	}
	if text == "-" || strings.HasPrefix(text, "~") {
		v = v.freeze()
		v.data = "./" + text
	}
	return v
}

// hasHeader reports whether we would take a file for more than raw items.
func hasHeader(path value) bool {
	ext := strings.ToLower(filepath.Ext(path.String()))
	return ext == ".wav" || ext == ".wave" || ext == ".rf64" || strings.HasPrefix(ext, ".sigmf")
}

func writeFileSource(c *chain) {
	path, item := c.filePath("path"), flow.I8
	if _, typed := c.given["dtype"]; typed {
		item = cmp.Or(c.dtype(), item)
	}
	if hasHeader(path) {
		c.notef(path.pos, "%s reads the header of %s as samples, and flowrun does not", c.block, path)
	}
	c.then("", "file_source", append([]entry{{"path", path}, param("format", item)}, c.direct()...)...)
	c.gives(stream{item: item})
}

func writeFileSink(c *chain) {
	if !c.flag("enabled") {
		c.then("", "null_sink").because("writing is not enabled")
		return
	}
	path := c.filePath("path")
	if p := c.then("", "file_sink", entry{"path", path}); hasHeader(path) {
		p.set("container", "raw")
	}
}

// inputType is for blocks that take any type, and whose parts depend on it.
func (c *chain) inputType() flow.Type {
	item := c.in("0").item
	if item == 0 {
		c.missingf(c.pos, "%s, since the type of its input is not known", c.block)
		c.absent = true
	}
	return cmp.Or(item, flow.F32)
}

func writePackets(c *chain) {
	const pothosBuffer = 8192 // bytes, and so the most in a packet with no MTU
	bytes := cmp.Or(c.whole("mtu", 0, math.MaxInt32), pothosBuffer)
	c.then("", "stream_to_packets", param("items", max(1, bytes/c.inputType().Size())))
}

func writeUnpack(c *chain) { c.then("", "packets_to_stream", param("format", c.inputType())) }

func writeProbe(c *chain) {
	measure := map[string]string{"VALUE": "last", "RMS": "rms", "MEAN": "mean"}[c.text("mode")]
	if measure == "" {
		c.refuse("mode")
	}
	if item := c.dtype(); !item.IsFloat() {
		c.cast("float", item, floatFor(item))
	}
	p := c.then("", "probe", append([]entry{param("measure", measure)}, c.direct()...)...)
	c.outputs["valueChanged"] = port{part: p}
}

// floatFor returns the floats that hold an item's values.
func floatFor(item flow.Type) flow.Type {
	switch wide := item.Part().Size() > 2 && item.Part() != flow.F32; {
	case item.IsComplex() && wide:
		return flow.CF64
	case item.IsComplex():
		return flow.CF32
	case wide:
		return flow.F64
	}
	return flow.F32
}

func writeConverter(c *chain) {
	from, to := c.inputType(), c.dtype()
	if from.IsComplex() && !to.IsComplex() || to == 0 {
		c.refuse("dtype")
		return
	}
	if from.Len() > 1 && from.Len() != to.Len() {
		c.then("items", "vector_to_stream")
	}
	c.cast("", from.Elem(), to.Elem())
	if to.Len() > 1 && from.Len() != to.Len() {
		c.then("vectors", "stream_to_vector", param("size", to.Len()))
	}
}

// cast changes the type and keeps the values, as C does, where convert scales.
func (c *chain) cast(suffix string, from, to flow.Type) {
	const kept = "Pothos converts without scaling"
	from, to = from.Elem(), to.Elem()
	switch {
	case from == to:
	case to.IsFloat():
		c.then(suffix, "convert", param("to", to))
		if from.IsFloat() {
			return
		}
		half := math.Ldexp(1, 8*from.Part().Size()-1)
		if from == flow.CU8 {
			half = 127.5
		}
		c.then("unscale", "multiply_const", param("value", half)).because(kept)
		if offset := complex(half, 0); strings.Contains(from.String(), "u") {
			if from.IsComplex() {
				offset = complex(half, half)
			}
			c.then("unsigned", "add_const", param("value", offset))
		}
	default:
		part := func(x string) string {
			if from.IsFloat() {
				return "trunc(" + x + ")"
			}
			return x
		}
		expr := part("x")
		if from.IsComplex() {
			expr = "complex(" + part("x.re") + ", " + part("x.im") + ")"
		} else if to.IsComplex() {
			expr = "complex(" + expr + ", 0)"
		}
		c.then(suffix, "opencl_map", param("expr", expr), param("to", to)).because(kept)
	}
}
