package fir

import (
	_ "embed"
	"maps"

	"github.com/flowrun/flowrun/kernel"
)

var (
	//go:embed product.cl
	productSource string
	//go:embed decimate.cl
	decimateSource string
	//go:embed interpolate.cl
	interpolateSource string
	//go:embed channels.cl
	channelsSource string
)

const (
	usualGroup = 64
	// A GPU hides its loads behind other groups' sums, so several tiles must fit.
	largestTile = 26 << 10 // bytes
)

// Kernels returns the filter as a stage on a device.
func (f *Filter) Kernels(within kernel.Limits) []kernel.Kernel {
	s := f.Spec
	within.Group, within.Local = min(within.Group, usualGroup), min(within.Local, largestTile)
	var k kernel.Kernel
	switch {
	case s.Channels > 1:
		k = s.eachChannel()
	case s.Up > 1:
		k = s.interpolating(within)
	default:
		k = s.decimating(within)
	}
	k.In, k.Out = s.types()
	k.Consume, k.Produce, k.History = f.consume*s.Channels, f.produce*s.Channels, s.History()*s.Channels
	k.Source = productSource + k.Source
	maps.Copy(k.Defines, map[string]any{"TAPS": len(s.Re), "COMPLEX_TAPS": s.Im != nil, "COMPLEX_ITEMS": s.Complex})
	return []kernel.Kernel{k}
}

func (s Spec) eachChannel() kernel.Kernel {
	taps, put := s.table(len(s.Re))
	for j := range s.Re {
		put(j, j)
	}
	return kernel.Kernel{
		Name: "channels", Source: channelsSource, Args: kernel.Args{"taps": taps}, Rereads: true,
		Defines: map[string]any{"CHANNELS": s.Channels, "UP": s.Up, "DOWN": s.Down},
	}
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }

// table returns room for n taps, and a function that puts tap j at a place.
func (s Spec) table(n int) (floats []float32, put func(place, j int)) {
	width := 1
	if s.Im != nil {
		width = 2
	}
	floats = make([]float32, n*width)
	return floats, func(place, j int) {
		floats[place*width] = float32(s.Re[j])
		if s.Im != nil {
			floats[place*width+1] = float32(s.Im[j])
		}
	}
}

// decimating sizes decimate.cl, which explains rows and columns.
func (s Spec) decimating(l kernel.Limits) kernel.Kernel {
	const (
		unroll      = 32 // as in the kernel
		mostRows    = 16 // make a cache line or two of neighbouring items
		mostColumns = 1024
		mostEach    = 15 // outputs of a work-item; odd
		serialBlock = 64 // the outputs that a CPU has in registers
	)
	in, out := s.widths()
	allRows, allColumns := min(s.Down, len(s.Re)), ceilDiv(len(s.Re), s.Down)
	rows, group, each := ceilDiv(allRows, ceilDiv(allRows, mostRows)), l.Group, mostEach
	columns := min(mostColumns, ceilDiv(allColumns, unroll)*unroll)
	if l.CPU {
		group, each = 1, 8*serialBlock
	}
	pitch := func() int { return (group*each + min(columns, allColumns) - 1) | 1 }
	for 4*max(rows*pitch()*in, group*each*out) > l.Local {
		switch {
		case columns > max(unroll, group*each/2):
			columns -= unroll
		case l.CPU && each > serialBlock:
			each -= serialBlock
		case !l.CPU && each > 3:
			each -= 2
		case rows > 4 || rows > 1 && group == 1:
			rows = ceilDiv(rows, 2)
		case group > 1:
			group /= 2
		default:
			l.Local *= 2 // less than any device has; its compiler will say so
		}
	}
	tapPitch := ceilDiv(allColumns, 4) * 4
	floats, put := s.table(allRows * tapPitch)
	for m := range s.Re {
		put(m%s.Down*tapPitch+m/s.Down, len(s.Re)-1-m)
	}
	return kernel.Kernel{
		Name: "decimate", Source: decimateSource, Args: kernel.Args{"taps": floats},
		Group: group, Groups: func(steps int) int { return ceilDiv(steps, group*each) },
		Defines: map[string]any{
			"SERIAL": l.CPU, "DOWN": s.Down, "GROUP": group, "EACH": each,
			"ROWS": rows, "COLUMNS": columns, "PITCH": pitch(), "TAP_PITCH": tapPitch,
		},
	}
}

// interpolating sizes interpolate.cl.
func (s Spec) interpolating(l kernel.Limits) kernel.Kernel {
	const each, mostAges = 4, 1024
	in, _ := s.widths()
	consume, produce := s.step()
	room := l.Local / (4 * in)
	ages := min(s.History()+1, mostAges, room/2)
	span := func(outputs int) int { return int(int64(outputs-1)*int64(consume)/int64(produce)) + 1 }
	outputs := l.Group * each
	for outputs > 1 && span(outputs)+ages > room {
		outputs /= 2
	}
	floats, put := s.table((s.History() + 1) * produce)
	for p := range produce {
		for j := int(int64(p) * int64(s.Down) % int64(s.Up)); j < len(s.Re); j += s.Up {
			put(j/s.Up*produce+p, j)
		}
	}
	group := min(l.Group, outputs)
	return kernel.Kernel{
		Name: "interpolate", Source: interpolateSource, Args: kernel.Args{"taps": floats},
		Group: group, Groups: func(steps int) int { return ceilDiv(steps*produce, outputs) },
		Defines: map[string]any{
			"UP": uint32(s.Up), "CONSUME": uint32(consume), "PRODUCE": uint32(produce), "AGES": uint32(ages),
			"GROUP": group, "EACH": ceilDiv(outputs, group), "OUTPUTS": outputs, "SPAN": span(outputs),
		},
	}
}
