package cfar

import (
	_ "embed"
	"math"
	"math/bits"
	"slices"
	"strings"

	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/kernel"
)

//go:embed cfar.cl
var source string

// Stage returns the detector for a block whose step is a map. report is given the detections
// of each launch, as [Detector.Find] returns them. With passes, the output is the input.
func (d *Detector) Stage(passes bool, report func([]Detection)) kernel.Stage {
	const entry, longestDirect = 3, 32 // uints; cells
	cells, block := d.Rows.Len*d.Elements.Len, 1
	if d.Elements.Train > longestDirect {
		block = 1 << (bits.Len(uint(d.Elements.Train)) / 2)
	}
	// So many neighbours share their sums: along a row, or else down a map.
	run, band := min(max(1, d.Elements.Train/4), 256), 1
	if !d.flat() {
		run, band = 1, min(8, d.Rows.Len)
	}
	args := kernel.Args{"factors": d.factors, "found": kernel.List{Len: entry * cells, Read: func(entries []uint32) error {
		d.found = d.found[:0]
		for e := range slices.Chunk(entries, entry) {
			d.found = append(d.found, Detection{int(e[0]), math.Float32frombits(e[1]), math.Float32frombits(e[2])})
		}
		report(d.sorted())
		return nil
	}}}
	var kernels []kernel.Kernel
	add := func(name string, workItems int) {
		kernels = append(kernels, kernel.Kernel{Name: name, Source: source, Args: args, WorkItems: workItems, Defines: map[string]any{
			"LENGTH": d.Elements.Len, "GUARD": d.Elements.Guard, "TRAIN": d.Elements.Train, "WRAP": d.Elements.Wrap,
			"ROWS": d.Rows.Len, "ROW_GUARD": d.Rows.Guard, "ROW_TRAIN": d.Rows.Train, "ROW_WRAP": d.Rows.Wrap,
			"BLOCK": block, "RUN": run, "BAND": band, "PEAKS": d.Peaks, "PASSES": passes, strings.ToUpper(name): true,
		}})
	}
	if blocks := d.Rows.Len * (d.Elements.Len / block); block > 1 {
		args["blocks"] = kernel.Scratch{Type: flow.F32, Len: blocks}
		add("sum_blocks", blocks)
	}
	if runs := d.Rows.Len * ceilDiv(d.Elements.Len, run); run > 1 {
		args["common"] = kernel.Scratch{Type: flow.F32, Len: runs}
		add("sum_common", runs)
	}
	if !d.flat() {
		args["beside"] = kernel.Scratch{Type: flow.F32, Len: cells}
		add("sum_rows", cells)
	}
	if d.Rows.Train > 0 {
		args["whole"] = kernel.Scratch{Type: flow.F32, Len: cells}
	}
	add("detect", ceilDiv(d.Rows.Len, band)*d.Elements.Len)
	kernels[0].With = kernels[1:]
	return kernels[0]
}
