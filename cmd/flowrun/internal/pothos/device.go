package pothos

import (
	"math"
	"slices"
	"strings"
)

var deviceKinds = map[string]*kind{
	"/blocks/opencl_kernel": {
		args: args("deviceId inputTypes outputTypes"), write: writeKernel,
		formerly: map[string]string{"inputSizes": "inputTypes", "outputSizes": "outputTypes"},
		fields: []field{
			{"kernelName", "setSource", "", computed},
			{"kernelSource", "setSource", "", computed},
			{"localSize", "setLocalSize", "1", computed},
			{"globalFactor", "setGlobalFactor", "1", computed},
			{"productionFactor", "setProductionFactor", "1", computed},
		},
	},
	"/soapy/source": {role: source, args: args("dtype channels"), fields: radioFields, write: writeRadio},
	"/soapy/sink":   {role: sink, args: args("dtype channels"), fields: radioFields, write: writeRadio},
	"/audio/sink": {role: sink, args: args("dtype numChans chanMode"), write: writeAudio, fields: []field{
		{"deviceName", "setupDevice", `""`, harmless},
		{"sampRate", "setupStream", "44100", computed},
		{"numChans", "", "1", computed},
		{"chanMode", "", `"INTERLEAVED"`, computed},
		{"reportMode", "setReportMode", "", inert},
		{"reportUnderflow", "setReportUnderflow", "", inert},
		{"backoffTime", "setBackoffTime", "", inert},
		{"underflowBackoff", "setUnderflowBackoff", "", inert},
	}},
}

var radioFields = []field{
	{"channels", "", "[]", computed},
	{"deviceArgs", "setupDevice", "{}", computed},
	{"streamArgs", "setupStream", "{}", unsupported},
	{"sampleRate", "setSampleRate", "", "rate"},
	{"frequency", "setFrequency", "0", "frequency"},
	{"tuneArgs", "setFrequency", "{}", unsupported},
	{"gainMode", "setGainMode", "false", computed},
	{"gain", "setGain", "0", computed},
	{"antenna", "setAntenna", `""`, "antenna"},
	{"bandwidth", "setBandwidth", "0", "bandwidth"},
	{"globalSettings", "setGlobalSettings", "{}", computed},
	{"channelSettings", "setChannelSettings", "{}", unsupported},
	{"frontendMap", "setFrontendMap", `""`, unsupported},
	{"autoActivate", "setAutoActivate", "true", unsupported},
	{"enableStatus", "setEnableStatus", "false", harmless},
	{"dcOffsetMode", "setDCOffsetMode", "false", harmless},
	{"clockRate", "setClockRate", "0", unsupported},
	{"clockSource", "setClockSource", `""`, unsupported},
	{"timeSource", "setTimeSource", `""`, unsupported},
	{"gpioConfig", "setGpioConfig", "{}", unsupported},
	{"logLevel", "setLogLevel", "", inert},
	{"callingMode", "setCallingMode", "", inert},
	{"eventSquash", "setEventSquash", "", inert},
}

func writeRadio(c *chain) {
	receives := c.kind.role == source
	p := c.then("", map[role]string{source: "soapy_source", sink: "soapy_sink"}[c.kind.role])
	selector := c.text("deviceArgs")
	if entries, ok := c.get("deviceArgs").data.(mapping); ok {
		var pairs []string
		for _, e := range entries {
			pairs = append(pairs, e.key+"="+e.String())
		}
		selector = strings.Join(pairs, ",")
	}
	if selector != "" {
		p.set("args", selector)
	}
	if receives {
		p.set("format", c.dtype())
	}
	// To both, 0 leaves a setting to the driver.
	p.params = append(p.params, slices.DeleteFunc(c.direct(), func(e entry) bool { return e.is(0) })...)
	_, hasGain := c.given["gain"]
	if _, isReal := c.get("gain").real(); !isReal {
		c.refuse("gain")
	} else if hasGain && (!receives || !c.flag("gainMode")) {
		p.set("gain", c.get("gain"))
	}
	if channels := c.numbers("channels"); len(channels) > 1 {
		c.refuse("channels")
	} else if len(channels) == 1 && channels[0] != 0 {
		p.set("channel", channels[0])
	}
	if c.get("globalSettings").String() != "{}" {
		p.set("settings", c.get("globalSettings"))
	}
	c.inputs["setFrequency"], c.inputs["setGain"] = []port{{p, "frequency"}}, []port{{p, "gain"}}
	rate, _ := c.number("sampleRate").real()
	c.gives(stream{c.dtype(), rate})
}

// writeAudio sees to the rate, which Pothos gives to the sink and we take from the stream.
func writeAudio(c *chain) {
	if c.whole("numChans", 1, mostPorts) > 1 && c.text("chanMode") != "INTERLEAVED" {
		c.refuse("chanMode")
	}
	wanted := c.number("sampRate")
	rate, _ := wanted.real()
	if has := c.in("0").rate; has == 0 {
		c.then("rate", "throttle", param("rate", wanted)).because("gives the stream its rate")
	} else if math.Abs(has/rate-1) > 1e-6 {
		c.missingf(wanted.pos, "%s playing at %s S/s a stream of %s S/s", c.block, wanted, number(has))
	}
	c.then("", "audio_sink")
}
