package stream

import (
	"fmt"
	"math"
	"strings"

	"github.com/flowrun/flowrun/dsp/convert"
	"github.com/flowrun/flowrun/dsp/signal"
	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/kernel"
)

// OnDevice returns the wave's formula.
func (b *SignalSource) OnDevice() kernel.Stage { return kernel.FormulaOf(b.formula()) }

func (b *SignalSource) formula() flow.Formula {
	if b.Wave == "counter" && b.format.IsComplex() {
		return flow.Formula{Code: "y.x = n; y.y = 0;"}
	} else if b.Wave == "counter" {
		return flow.Formula{Code: "y = n;"}
	}
	const phases = "const ulong phase = offset + increment * n;\n"
	amplitude, before := b.Amplitude, phases
	var re, im string
	switch b.Wave {
	case "constant":
		before, re, im = "", "1", "0"
	case "noise":
		before, re, im = "const ulong counter = n;\n"+signal.NoiseCode, "noise.x", "noise.y"
		if !b.working.IsComplex() {
			amplitude *= math.Sqrt2
			before, re = "const ulong counter = n / 2;\n"+signal.NoiseCode, "(n % 2 ? noise.y : noise.x)"
		}
	case "tone":
		re, im = "cospi(($R)as_long(phase) * 0x1p-63f)", "sinpi(($R)as_long(phase) * 0x1p-63f)"
	default:
		re = map[string]string{
			"square":   "(as_long(phase) < 0 ? -1 : 1)",
			"sawtooth": "(($R)as_long(phase ^ (1ul << 63)) * 0x1p-63f)",
			"triangle": "(($R)((as_long(phase) ^ (as_long(phase) >> 63)) - (1l << 62)) * 0x1p-62f)",
		}[b.Wave]
		im = strings.ReplaceAll(re, "phase", "(phase - (1ul << 62))")
	}
	value := "amplitude * " + re
	if b.working.IsComplex() {
		value = fmt.Sprintf("($R2)(%s, amplitude * %s)", value, im)
	}
	code := fmt.Sprintf("%sconst %s wave = %s;\n%s", before, b.working.OpenCL(), value, convert.Code(b.format.Elem(), b.working, "wave"))
	if b.mayClip() {
		code += convert.ClipCode(b.format, b.working, "wave")
	}
	args := map[string]any{"amplitude": amplitude, "offset": b.oscillator.Phase(0), "increment": b.step, "seed": b.Seed}
	if b.working.Part() == flow.F32 {
		args["amplitude"] = float32(amplitude)
	}
	return flow.Formula{Code: strings.ReplaceAll(code, "$R", b.working.Part().OpenCL()), Args: args}
}
