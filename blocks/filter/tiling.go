package filter

import (
	_ "embed"
	"fmt"

	"github.com/flowrun/flowrun/dsp/fir"
)

var (
	//go:embed product.cl
	productSource string
	//go:embed decimate.cl
	decimateSource string
	//go:embed interpolate.cl
	interpolateSource string
)

// limits is what a device allows a kernel, or suits it best.
type limits struct {
	serial bool // a CPU, which runs a group as a loop
	group  int  // work-items in a group
	each   int  // outputs of a work-item; odd
	local  int  // bytes in a tile

}

// tiling is a filter's kernel within some limits.
type tiling struct {
	name, source, defines string
	group, outputs        int       // of a group
	table                 []float32 // the taps, as the kernel reads them
}

func tile(s fir.Spec, l limits) tiling {
	t := decimating
	if s.Up > 1 {
		t = interpolating
	}
	result := t(s, l)
	result.source = productSource + result.source
	result.defines += fmt.Sprintf(" -DTAPS=%d -DCOMPLEX_TAPS=%d -DCOMPLEX_ITEMS=%d", len(s.Re), bit(s.Im != nil), bit(s.Complex))
	return result
}

func bit(b bool) int {
	if b {
		return 1
	}
	return 0
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }

// table returns room for n taps, and a function that puts tap j at a place.
func table(s fir.Spec, n int) (floats []float32, put func(place, j int)) {
	width := 1 + bit(s.Im != nil)
	floats = make([]float32, n*width)
	return floats, func(place, j int) {
		if floats[place*width] = float32(s.Re[j]); s.Im != nil {
			floats[place*width+1] = float32(s.Im[j])
		}
	}
}

// decimating sizes decimate.cl, which explains rows and columns.
func decimating(s fir.Spec, l limits) tiling {
	const (
		unroll      = 32 // as in the kernel
		mostRows    = 16 // make a cache line or two of neighbouring items
		mostColumns = 1024
		serialBlock = 64 // the outputs that a CPU has in registers
	)
	in, out := s.Widths()
	allRows, allColumns := min(s.Down, len(s.Re)), ceilDiv(len(s.Re), s.Down)
	rows, group, each := ceilDiv(allRows, ceilDiv(allRows, mostRows)), l.group, l.each
	columns := min(mostColumns, ceilDiv(allColumns, unroll)*unroll)
	if l.serial {
		group, each = 1, 8*serialBlock
	}
	pitch := func() int { return (group*each + min(columns, allColumns) - 1) | 1 }
	for 4*max(rows*pitch()*in, group*each*out) > l.local {
		switch {
		case columns > max(unroll, group*each/2):
			columns -= unroll
		case l.serial && each > serialBlock:
			each -= serialBlock
		case !l.serial && each > 3:
			each -= 2
		case rows > 4 || rows > 1 && group == 1:
			rows = ceilDiv(rows, 2)
		case group > 1:
			group /= 2
		default:
			l.local *= 2 // less than any device has; its compiler will say so
		}
	}
	tapPitch := ceilDiv(allColumns, 4) * 4
	floats, put := table(s, allRows*tapPitch)
	for m := range s.Re {
		put(m%s.Down*tapPitch+m/s.Down, len(s.Re)-1-m)
	}
	return tiling{
		name: "decimate", source: decimateSource, group: group, outputs: group * each, table: floats,
		defines: fmt.Sprintf("-DSERIAL=%d -DDOWN=%d -DGROUP=%d -DEACH=%d -DROWS=%d -DCOLUMNS=%d -DPITCH=%d -DTAP_PITCH=%d",
			bit(l.serial), s.Down, group, each, rows, columns, pitch(), tapPitch),
	}
}

// interpolating sizes interpolate.cl.
func interpolating(s fir.Spec, l limits) tiling {
	const each, mostAges = 4, 1024
	in, _ := s.Widths()
	consume, produce := s.Step()
	room := l.local / (4 * in)
	ages := min(s.History()+1, mostAges, room/2)
	span := func(outputs int) int { return int(int64(outputs-1)*int64(consume)/int64(produce)) + 1 }
	outputs := l.group * each
	for outputs > 1 && span(outputs)+ages > room {
		outputs /= 2
	}
	floats, put := table(s, (s.History()+1)*produce)
	for p := range produce {
		for j := int(int64(p) * int64(s.Down) % int64(s.Up)); j < len(s.Re); j += s.Up {
			put(j/s.Up*produce+p, j)
		}
	}
	group := min(l.group, outputs)
	return tiling{
		name: "interpolate", source: interpolateSource, group: group, outputs: outputs, table: floats,
		defines: fmt.Sprintf("-DUP=%du -DCONSUME=%du -DPRODUCE=%du -DGROUP=%d -DEACH=%d -DOUTPUTS=%d -DSPAN=%d -DAGES=%du",
			s.Up, consume, produce, group, ceilDiv(outputs, group), outputs, span(outputs), ages),
	}
}
