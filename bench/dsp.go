package main

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/scheduler"
)

//go:embed peers/radio.py
var radioScript string

//go:embed peers/arrays.py
var arraysScript string

// dspBenchmarks run signal processing beside GNU Radio on the host, and beside
// CuPy and the device's copy rate on a GPU.
func dspBenchmarks() []benchmark {
	list := []benchmark{
		besideRadio("copy10", 2), besideRadio("copy200", 2), besideRadio("mul8", 4),
		besideRadio("fir128", 1.2), besideRadio("fir128d8", 2), besideRadio("fft1024", 1),
		besideRadio("fm", 3), besideRadio("channelizer", 5),
	}
	for _, c := range gpuCases() {
		list = append(list, benchmark{c.name, onGPU, c.run})
	}
	return list
}

func gpuCases() []gpuCase {
	return []gpuCase{
		{name: "mul8", workload: "mul8", copyRate: atLeast(0.85)},
		{name: "fir128", workload: "fir128", cupy: atLeast(3)},
		{name: "fir128d8", workload: "fir128d8", cupy: atLeast(5)},
		{name: "fft1024-alone", workload: "fft1024-alone", cupy: atLeast(1.5)},
		{name: "fft1024", workload: "fft1024", cupy: atLeast(3)},
		{name: "fm-unfused", workload: "fm-cu8", noFuse: true, cupy: atLeast(2.5)},
		{name: "fm", workload: "fm-cu8", cupy: atLeast(5)},
		{name: "channelizer", workload: "channelizer", copyRate: atLeast(0.4)},
	}
}

func besideRadio(name string, times float64) benchmark {
	return benchmark{name, onHost, func(b *bench) error {
		w := workloadNamed(name)
		ours := b.hostFed(w).measure
		radio, err := startPeer("gnuradio", radioScript, b.dir) // afresh, for its peak memory
		if errors.Is(err, errNoPeer) {
			return b.alone(ours, err)
		} else if err != nil {
			return err
		}
		defer radio.close()
		q, err := b.prepare(radio, w)
		if err != nil {
			return err
		}
		m, err := b.alternate(ours, radio.timing(q))
		if err != nil {
			return err
		}
		theirPeak, errTheirs := peakMemory(radio.cmd.Process.Pid) // before it holds any output
		difference, err := b.agree(radio, q, b.options())
		if err != nil {
			return err
		}
		b.report(row{
			Unit: "MS/s", Ours: m[0] / 1e6, Beside: "tuned GNU Radio", Theirs: m[1] / 1e6, Target: atLeast(times),
			Note: fmt.Sprintf("%s, %s; outputs differ by %.0e", radio.name, q.Way, difference),
		})
		ourPeak, err := b.peakOf(name, b.Duration)
		if err := errors.Join(err, errTheirs); err != nil {
			return err
		}
		b.report(row{Name: "memory", Unit: "MiB", Ours: ourPeak, Beside: "tuned GNU Radio", Theirs: theirPeak, Target: atMost(1)})
		return nil
	}}
}

// alone reports our own figure where the peer is missing.
func (b *bench) alone(ours side, why error) error {
	m, err := b.alternate(ours)
	if err == nil {
		b.report(row{Unit: "MS/s", Ours: m[0] / 1e6, Verdict: noPeer, Note: why.Error()})
	}
	return err
}

type gpuCase struct {
	name, workload string
	noFuse         bool
	cupy, copyRate *target
}

// run reports our share of the copy rate even where the peer fails.
func (c gpuCase) run(b *bench) error {
	w := workloadNamed(c.workload)
	t, cycled := b.resident(w)
	t.options.NoFuse = c.noFuse
	if _, err := t.chunks(); err != nil { // a fault of ours is found before the peer's slow start
		return err
	}
	r := b.newBare()
	defer r.Close()
	sides := []side{t.measure, r.deviceCopy()}
	var q question
	errPeer := b.startArrays()
	if errPeer == nil {
		q, errPeer = b.prepare(b.arrays, w)
	}
	if errPeer == nil {
		sides = append(sides, b.arrays.timing(q).shortened())
	}
	sides[1] = sides[1].shortened()
	m, err := b.alternate(sides...)
	if err != nil {
		return err
	}
	share := row{
		Name: "copy-rate", Unit: "GB/s", Ours: m[0] * w.traffic / 1e9, Beside: "device copy", Theirs: 2 * gigabytes(m[1]), Target: c.copyRate,
		Note: fmt.Sprintf("%s GS/s, cycling through %s of input", digits(m[0]/1e9), bytesText(cycled())),
	}
	var difference float64
	if errPeer == nil {
		difference, errPeer = b.agree(b.arrays, q, t.options)
	}
	if errPeer != nil {
		share.Note += "; output not checked"
	}
	switch b.report(share); {
	case errors.Is(errPeer, errNoPeer):
		b.report(row{Unit: "GS/s", Ours: m[0] / 1e9, Verdict: noPeer, Note: errPeer.Error()})
	case errPeer != nil:
		return errPeer
	default:
		b.report(row{
			Unit: "GS/s", Ours: m[0] / 1e9, Beside: b.arrays.name, Theirs: m[2] / 1e9, Target: c.cupy,
			Note: fmt.Sprintf("%s; outputs differ by %.0e", q.Way, difference),
		})
	}
	return nil
}

func (b *bench) startArrays() (err error) {
	module := "cupy"
	if b.DryRun {
		module = "scipy"
	}
	if b.arrays != nil {
		return nil
	}
	// CuPy compiles dozens of kernels on first use, one at a time, into a cache
	// on disk. A process for each workload fills that side by side.
	var warming sync.WaitGroup
	for _, c := range gpuCases() {
		if slices.Contains(b.jobs, job{c.name, b.Place}) {
			warming.Go(func() { _ = b.tryEachWay(module, c) }) // a fault shows again in its own row
		}
	}
	b.arrays, err = startPeer(module, arraysScript, module)
	warming.Wait()
	return err
}

func (b *bench) tryEachWay(module string, c gpuCase) error {
	p, err := startPeer(module, arraysScript, module)
	if err != nil {
		return err
	}
	defer p.close()
	q := question{Workload: workloadNamed(c.workload), Input: filepath.Join(b.dir, c.name)}
	if err := os.WriteFile(q.Input, noise(q.Workload.item, noiseItems), 0o600); err != nil {
		return err
	}
	if q, err = p.tune(q, 0); err == nil {
		_, err = p.timing(q)(0)
	}
	return err
}

// prepare gives a peer the samples that our sources repeat, and finds its fastest way.
func (b *bench) prepare(p *peer, w workload) (question, error) {
	q := question{Workload: w, Input: filepath.Join(b.dir, "input")}
	if err := os.WriteFile(q.Input, noise(w.item, noiseItems), 0o600); err != nil {
		return q, err
	}
	return p.tune(q, b.Duration/2)
}

// agree runs the same samples through us and the peer, and returns the
// relative RMS difference, or an error where that is more than rounding.
func (b *bench) agree(p *peer, q question, options scheduler.Options) (float64, error) {
	const items = 4 * noiseItems // as the scripts have it
	q.Output = filepath.Join(b.dir, "output")
	if err := p.ask(q, nil); err != nil {
		return 0, err
	}
	theirs, err := os.ReadFile(q.Output)
	if err != nil {
		return 0, err
	}
	t, source, sink := b.hostFed(q.Workload), copyingSource(q.Workload.item), &hostSink{keep: true}
	source.limit, options.Chunk = items, noiseItems
	t.source, t.sink = made(func() *hostSource { return source }), made(func() *hostSink { return sink })
	g, err := t.graph()
	if err != nil {
		return 0, err
	}
	if _, err := scheduler.Run(context.Background(), g, options); err != nil {
		return 0, err
	}
	return compare(flow.Cast[float32](sink.kept), flow.Cast[float32](theirs))
}

// compare lets the peer's output stop short, as GNU Radio drops what does not fill a call.
func compare(ours, theirs []float32) (float64, error) {
	const tolerance = 1e-4 // GNU Radio's arctangent is a table, and its oscillator drifts
	if len(theirs) == 0 || len(theirs) > len(ours) || 2*len(theirs) < len(ours) {
		return 0, fmt.Errorf("we gave %d numbers and the peer %d", len(ours), len(theirs))
	}
	var differing, total float64
	for i, x := range theirs {
		d := float64(ours[i]) - float64(x)
		differing, total = differing+d*d, total+float64(x)*float64(x)
	}
	difference := math.Sqrt(differing / total)
	if !(difference < tolerance) {
		return difference, fmt.Errorf("our output and the peer's differ by %.1e, relative RMS", difference)
	}
	return difference, nil
}
