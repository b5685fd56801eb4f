package main

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/flowrun/flowrun/flow"
)

// frameBenchmarks run the work of radars, searches and arrays: beside CuPy on a GPU, and beside NumPy on the host.
func frameBenchmarks(s settings) (list []benchmark) {
	on := func(gpu, dryRun int) int {
		if s.DryRun {
			return dryRun
		}
		return gpu
	}
	for _, c := range []struct {
		name      string
		target    *target
		gpu, host func() workload
	}{
		{"range-doppler", atLeast(3), func() workload { return rangeDoppler(on(128, 8), on(4096, 256)) }, func() workload { return rangeDoppler(128, 4096) }},
		{"gps", atLeast(3), func() workload { return codeSearch(on(32, 2), on(4000, 60), false) }, func() workload { return codeSearch(4, 4000, false) }},
		{"gps/composed", nil, func() workload { return codeSearch(on(32, 2), on(4000, 60), true) }, nil},
		{"fx", atLeast(2), func() workload { return fx(on(64, 8), on(1024, 16), on(512, 8)) }, func() workload { return fx(64, 1024, 64) }},
		{"beams", atLeast(1), beams, beams},
		{name: "transpose", host: func() workload { return transposing(flow.CF32.Vector(4096), 128) }},
		{name: "integrate", host: func() workload { return integrating(flow.F32.Vector(1024), 100, "sum") }},
		{name: "slice", host: func() workload { return slicing(flow.CF32.Vector(1024), 100, 500) }},
		{name: "argmax", host: func() workload { return findingMax(4096) }},
		{name: "covariance", host: func() workload { return covariance(64, 1024) }},
	} {
		if c.gpu != nil {
			list = append(list, onGPUData("frames/"+c.name, goal{besideCuPy, c.target}, c.gpu))
		}
		if c.host != nil {
			list = append(list, benchmark{name: "frames/" + c.name, on: onHost, run: func(b *bench) error { return b.besideNumPy(c.host()) }})
		}
	}
	return list
}

// noiseTable gives a workload rows of complex noise, and returns them.
func (w *workload) noiseTable(rows, length int) [][]complex64 {
	table := noise(flow.CF32, rows*length)
	w.Taps, w.Rows = [][]byte{table}, rows
	return slices.Collect(slices.Chunk(flow.Cast[complex64](table), length))
}

func rangeDoppler(pulses, length int) workload {
	w := workload{Item: flow.CF32.Vector(length), Kind: "range_doppler", Count: pulses}
	w.stages = []stage{
		named("correlate_rows", values{"table": w.noiseTable(1, length/16)}),
		named("fft_columns", values{"rows": pulses, "window": "hann"}),
		named("power", nil),
	}
	return w
}

// codeSearch has shifts that are half a bin apart, as 500 Hz is for frames of 1 ms.
// If it is composed, blocks of their own find the mean power.
func codeSearch(codes, length int, composed bool) workload {
	const eachWay, step, frames = 20, sampleRate / 2, 10
	const shifts = 2*eachWay + 1
	w := workload{Item: flow.CF32.Vector(length), Kind: "code_search", Count: shifts, Average: frames}
	correlate := values{"table": w.noiseTable(codes, length), "rows": shifts}
	var after []stage
	if composed {
		after = []stage{named("power", nil), named("integrate", values{"items": frames, "rows": codes * shifts, "how": "mean"})}
	} else {
		correlate["average"] = frames
	}
	w.stages = append([]stage{named("shift_bank", values{"span": eachWay * step, "step": step}), named("correlate_rows", correlate)}, after...)
	return w
}

func fx(inputs, channels, spectra int) workload {
	return workload{Item: flow.CU8.Vector(inputs), Kind: "fx", Count: channels, Average: spectra, stages: []stage{
		named("fft_columns", values{"rows": channels}),
		named("covariance", values{"items": spectra, "inputs": inputs}),
	}}
}

func beams() workload {
	const inputs = 64
	w := workload{Item: flow.CF32.Vector(inputs), Kind: "beams"}
	w.stages = []stage{named("matrix_multiply", values{"matrix": w.noiseTable(inputs, inputs)})}
	return w
}

// single is a workload of one block, whose step is so many items.
func single(block string, item flow.Type, step int, params values) workload {
	return workload{Item: item, Kind: block, Count: step, stages: []stage{named(block, params)}}
}

func transposing(item flow.Type, rows int) workload {
	return single("transpose", item, rows, values{"rows": rows})
}

func integrating(item flow.Type, items int, how string) workload {
	return single("integrate", item, items, values{"items": items, "how": how})
}

func slicing(item flow.Type, start, length int) workload {
	const sector = 32
	w, size := single("slice", item, 1, values{"start": start, "length": length}), item.Elem().Size()
	w.Kind, w.Hop, w.Rows, w.unread = "cut", start, length, max(0, item.Size()-(length*size+sector-size))
	return w
}

func findingMax(length int) workload { return single("argmax", flow.F32.Vector(length), 1, nil) }

func covariance(inputs, items int) workload {
	return single("covariance", flow.CF32.Vector(inputs), items, values{"items": items})
}

// sides returns two sizes within a product. Either may be the short one.
func (d dice) sides(least, most, product int) (a, b int) {
	if d.small {
		product = 4096
	}
	a = d.size(float64(least), float64(most))
	return a, d.any(least, min(most, product/a))
}

// againstHost is a case whose output must agree with that of its Go code, over at least 8 steps.
func againstHost(name string, w workload, tolerance float64) drawn {
	w.Kind, w.Average, w.tolerance = "", 4, tolerance
	return drawn{name, func() workload { return w }}
}

const exact = 1e-12

func drawTranspose(d dice) drawn {
	rows, columns := d.sides(2, 1<<22, 1<<23)
	if d.IntN(2) == 0 {
		rows, columns = columns, rows
	}
	item := d.item(2).Vector(columns)
	return againstHost(fmt.Sprintf("rows=%d,%v", rows, item), transposing(item, rows), exact)
}

func drawIntegrate(d dice) drawn {
	items, length := d.sides(2, 1<<22, 1<<26)
	how, item := []string{"sum", "mean", "max"}[d.turn%3], d.item(2)
	if how == "max" {
		item = flow.F32
	}
	item = item.Vector(min(length-1, 1<<20))
	return againstHost(fmt.Sprintf("%s=%d,%v", how, items, item), integrating(item, items, how), 2e-5) // a sum of noise is small
}

func drawSlice(d dice) drawn {
	item := d.item(2).Vector(d.size(2, 1<<22))
	length := d.any(max(1, item.Len()/8), item.Len()-1)
	start := d.IntN(item.Len() - length + 1)
	return againstHost(fmt.Sprintf("start=%d,length=%d,%v", start, length, item), slicing(item, start, length), exact)
}

func drawArgMax(d dice) drawn {
	w := findingMax(d.size(2, 1<<23))
	return againstHost(w.Item.String(), w, exact)
}

// besideNumPy runs a workload on the host, once its output agrees with the peer's.
func (b *bench) besideNumPy(w workload) error {
	block, t := b.signalFor(w).bytes, b.hostFed(w)
	t.source = made(func() *hostSource { return &hostSource{item: w.Item, block: block, filled: map[*byte]int{}} })
	ours := func(d time.Duration) (float64, error) {
		rate, err := t.measure(d)
		return rate * float64(w.Item.Len()), err
	}
	c, err := b.prepareCuPy(w)
	if errors.Is(err, errNoPeer) {
		return b.alone(ours, err)
	} else if err != nil {
		return err
	}
	out, err := onHostOutput(w, block, c.Elements/w.Item.Len())
	if err != nil {
		return err
	}
	theirs := flow.Cast[float32](c.Output.Bytes)
	difference, err := compare(flow.Cast[float32](out[c.Output.Start:])[:len(theirs)], theirs, peerTolerance)
	if err != nil {
		return err
	}
	m, err := b.alternate(ours, b.timeCuPy)
	if err != nil {
		return err
	}
	b.report(row{
		Unit: "MS/s", Ours: m[0] / 1e6, Beside: b.arrays.name, Theirs: m[1] / 1e6,
		Note: fmt.Sprintf("by %s, the best of %d; outputs differ by %.0e", c.Way, len(c.Rates), difference),
	})
	return nil
}
