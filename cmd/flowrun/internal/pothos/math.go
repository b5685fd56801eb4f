package pothos

import (
	"math"
	"math/cmplx"
	"slices"
	"strconv"

	"github.com/flowrun/flowrun/flow"
)

var mathKinds = map[string]*kind{
	"/comms/waveform_source": {role: source, args: dtypeOnly, write: writeWaveform, fields: []field{
		{"wave", "setWaveform", `"CONST"`, computed},
		{"rate", "setSampleRate", "1", "rate"},
		{"freq", "setFrequency", "0", "frequency"},
		{"ampl", "setAmplitude", "1", computed},
		{"offset", "setOffset", "0", computed},
		{"res", "setResolution", "0", harmless},
	}},
	"/comms/noise_source": {role: source, args: dtypeOnly, write: writeNoise, fields: []field{
		{"wave", "setWaveform", `"NORMAL"`, computed},
		{"ampl", "setAmplitude", "1", computed},
		{"offset", "setOffset", "0", computed},
		{"mean", "setMean", "0", computed},
		{"b", "setB", "1", computed},
		{"fast", "setFast", "true", inert},
	}},
	"/blocks/constant_source": {role: source, args: dtypeOnly, fields: []field{{"constant", "setConstant", "0", computed}}, write: func(c *chain) {
		c.generate(c.number("constant"), number(0), param("wave", "constant"))
	}},
	"/comms/arithmetic": {args: args("dtype operation"), write: writeArithmetic, fields: []field{
		{"numInputs", "setNumInputs", "2", computed},
		{"preload", "setPreload", "[]", computed},
	}},
	"/comms/const_arithmetic": {args: args("dtype operation constant"), write: writeConstArithmetic, fields: []field{
		{"constant", "setConstant", "", computed},
	}},
	"/comms/scale": {args: dtypeOnly, write: writeScale, fields: []field{
		{"factor", "setFactor", "0", "value"},
		{"labelId", "setLabelId", `""`, unsupported},
	}},
	"/comms/rotate": {args: dtypeOnly, write: writeRotate, fields: []field{
		{"phase", "setPhase", "0", computed},
		{"labelId", "setLabelId", `""`, unsupported},
	}},
	"/blocks/clamp": {args: dtypeOnly, write: as("clamp"), fields: []field{
		{"min", "setMin", "0", "min"},
		{"max", "setMax", "0", "max"},
		{"clampMin", "setClampMin", "true", unsupported},
		{"clampMax", "setClampMax", "true", unsupported},
	}},
	"/comms/abs":             {args: dtypeOnly, write: toReal("magnitude")},
	"/comms/angle":           {args: dtypeOnly, write: toReal("phase")},
	"/comms/conjugate":       {args: dtypeOnly, write: as("conjugate")},
	"/comms/combine_complex": {args: dtypeOnly, write: writeCombine},
	"/comms/split_complex":   {args: dtypeOnly, write: writeSplit},
}

func writeWaveform(c *chain) {
	wave := map[string]string{"CONST": "constant", "SINE": "tone", "RAMP": "sawtooth", "SQUARE": "square"}[c.text("wave")]
	if wave == "" {
		c.refuse("wave")
	}
	amplitude, offset := c.number("ampl"), c.number("offset")
	if wave == "square" { // Pothos's is 0 and then 1, and ours 1 and then −1
		amplitude, offset = times(amplitude, number(-0.5)), plus(offset, times(amplitude, c.inEachPart(0.5, amplitude)))
	}
	p := c.generate(amplitude, offset, append([]entry{param("wave", wave)}, c.direct()...)...)
	c.inputs["setFrequency"] = []port{{p, "frequency"}}
	rate, _ := c.number("rate").real()
	c.gives(stream{c.dtype(), rate})
}

// drawsComplex reports whether a source must make complex items: also for a
// real one whose amplitude mixes in the imaginary part.
func (c *chain) drawsComplex(amplitude value) bool {
	_, isReal := amplitude.real()
	return c.dtype().IsComplex() || !isReal
}

func (c *chain) inEachPart(x float64, amplitude value) value {
	if c.drawsComplex(amplitude) {
		return value{data: complex(x, x)}
	}
	return number(x)
}

func writeNoise(c *chain) {
	if c.text("wave") != "NORMAL" {
		c.refuse("wave")
	}
	amplitude, offset := c.number("ampl"), c.number("offset")
	if mean := c.number("mean"); !mean.is(0) {
		offset = plus(offset, times(times(amplitude, mean), c.inEachPart(1, amplitude)))
	}
	rms := times(amplitude, c.number("b"))
	if c.drawsComplex(amplitude) { // b is the deviation of each part
		rms = times(rms, value{data: complex(math.Sqrt2, 0), formula: "sqrt(2)", binding: bindWord})
	}
	c.generate(rms, offset, param("wave", "noise"), param("seed", slices.Index(c.blocks, c.block)))
}

// generate writes a source of amplitude·wave + offset.
func (c *chain) generate(amplitude, offset value, params ...entry) *part {
	item := c.dtype()
	format := floatFor(item)
	if c.drawsComplex(amplitude) && !item.IsComplex() {
		format = map[flow.Type]flow.Type{flow.F32: flow.CF32, flow.F64: flow.CF64}[format]
	}
	p := c.then("", "signal_source", append(params, param("format", format))...)
	if _, isReal := amplitude.real(); !isReal {
		c.then("amplitude", "multiply_const", param("value", amplitude))
	} else if !amplitude.is(1) {
		p.set("amplitude", amplitude)
	}
	if x, isReal := offset.real(); !isReal && !format.IsComplex() {
		offset.freeze()
		offset = number(x)
	}
	if !offset.is(0) {
		c.then("offset", "add_const", param("value", offset))
	}
	if format.IsComplex() && !item.IsComplex() {
		c.then("real", "real")
	}
	c.cast("cast", floatFor(item), item)
	if item.Len() > 1 {
		c.then("vectors", "stream_to_vector", param("size", item.Len()))
	}
	return p
}

// needsFloats refuses integers, which Pothos treats as fixed point.
func (c *chain) needsFloats() {
	if !c.dtype().IsFloat() {
		c.refuse("dtype")
	}
}

func writeArithmetic(c *chain) {
	blockType := map[string]string{"ADD": "add", "SUB": "subtract", "MUL": "multiply", "DIV": "divide"}[c.text("operation")]
	switch blockType {
	case "":
		c.refuse("operation")
	case "divide":
		c.needsFloats()
	}
	preload, n := c.numbers("preload"), c.whole("numInputs", 2, mostPorts)
	input := func(i int, to port) {
		if i < len(preload) && real(preload[i]) >= 1 {
			zeros := port{part: c.add("preload", "delay", param("items", math.Trunc(real(preload[i]))))}
			c.link(zeros, to)
			to = zeros
		}
		c.inputs[strconv.Itoa(i)] = []port{to}
	}
	for i, suffix := 1, ""; i < max(n, len(preload)) && i < mostPorts; i++ {
		p := c.add(suffix, blockType)
		if c.join(port{p, "a"}, port{part: p}); i == 1 {
			input(0, c.first)
		}
		input(i, port{p, "b"})
		suffix = strconv.Itoa(i + 1)
	}
	if s := c.streams["0"]; s.rate == 0 {
		c.gives(stream{s.item, c.in("1").rate})
	}
}

func writeConstArithmetic(c *chain) {
	switch k := c.number("constant"); c.text("operation") {
	case "X+K":
		c.then("", "add_const", param("value", k))
	case "X-K":
		c.then("", "add_const", param("value", times(number(-1), k)))
	case "K-X":
		c.then("negate", "multiply_const", param("value", -1))
		c.then("", "add_const", param("value", k))
	case "X*K":
		c.then("", "multiply_const", param("value", k))
	case "X/K":
		c.needsFloats()
		c.then("", "multiply_const", param("value", arithmetic(number(1), "/", k)))
	default:
		c.refuse("operation")
	}
}

func writeScale(c *chain) {
	c.needsFloats()
	c.inputs["setFactor"] = []port{{c.then("", "multiply_const", c.direct()...), "value"}}
}

func writeRotate(c *chain) {
	c.needsFloats()
	phase := c.number("phase")
	x, _ := phase.real()
	turn := cmplx.Rect(1, x)
	re := derive(complex(real(turn), 0), "cos("+phase.operand(0)+")", bindWord, phase)
	im := derive(complex(imag(turn), 0), "sin("+phase.operand(0)+")", bindWord, phase)
	c.then("", "multiply_const", param("value", list([]value{re, im})))
}

func toReal(blockType string) func(*chain) {
	return func(c *chain) {
		c.needsFloats()
		c.then("", blockType)
		c.gives(stream{c.dtype().Part().Vector(c.dtype().Len()), c.in("0").rate})
	}
}

func writeCombine(c *chain) {
	p := c.add("", "complex")
	c.inputs["re"], c.inputs["im"], c.outputs["0"] = []port{{p, "re"}}, []port{{p, "im"}}, port{part: p}
	item, _ := parseDType("complex_" + c.text("dtype"))
	c.gives(stream{item, c.in("re").rate})
}

func writeSplit(c *chain) {
	re, im := port{part: c.add("re", "real")}, port{part: c.add("im", "imag")}
	c.inputs["0"], c.outputs["re"], c.outputs["im"] = []port{re, im}, re, im
	parts := stream{c.dtype().Part().Vector(c.dtype().Len()), c.in("0").rate}
	c.streams["re"], c.streams["im"] = parts, parts
}
