package devicebench

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/flowrun/flowrun/cl"
	"github.com/flowrun/flowrun/dma"
	"github.com/flowrun/flowrun/internal/device/bare"
)

// Report is a device's figures. Times are in seconds, and rates in bytes a second.
type Report struct {
	Setup     Setup      `json:"setup"`
	Launch    Launch     `json:"launch"`
	Transfers []Transfer `json:"transfers"`
	Overlap   []Overlap  `json:"overlap"`
	Timer     Timer      `json:"timer"`
}

// Setup is how long it takes to make each thing.
type Setup struct {
	Context     float64 `json:"context"`
	Queue       float64 `json:"queue"`
	Build       float64 `json:"build"`
	FirstLaunch float64 `json:"first_launch"` // where some drivers finish compiling
	// Buffer and Pinned are for ChunkBytes, with the first use: drivers allocate only then.
	Buffer float64 `json:"buffer"`
	Pinned float64 `json:"pinned"`
}

// ChunkBytes is the size of the buffers of Setup, and of the chunks of Overlap.
const ChunkBytes = 4 << 20

const (
	valueBytes = 4
	span       = 40 * time.Millisecond // that each figure is measured for
)

// The constant makes each run's text new, so that no cache of the driver's answers.
const source = `constant long run = %d;
kernel void twice(global const float *in, global float *out) {
	out[get_global_id(0)] = 2 * in[get_global_id(0)];
}`

type rig struct {
	*bare.Rig
	twice cl.Kernel
}

// Measure takes a few seconds.
func Measure(d dma.Description) (report Report, err error) {
	var device *dma.Device
	report.Setup.Context = seconds(func() { device, err = dma.Open(d) })
	if err != nil {
		return report, err
	}
	r := &rig{Rig: bare.New(device, floats(1.5))}
	for _, part := range []func(*Report){r.setup, r.launch, r.transfers, r.overlap, r.timer} {
		if r.Err == nil {
			part(&report)
		}
	}
	r.Close()
	if err := errors.Join(r.Err, device.Close()); err != nil {
		return Report{}, fmt.Errorf("measure %s: %w", d.Name, err)
	}
	return report, nil
}

// floats returns a page of one value.
func floats(value float32) []byte {
	return slices.Repeat(binary.LittleEndian.AppendUint32(nil, math.Float32bits(value)), 1024)
}

func seconds(do func()) float64 {
	began := time.Now()
	do()
	return time.Since(began).Seconds()
}

func median(figures []float64) float64 {
	slices.Sort(figures)
	return figures[len(figures)/2]
}

// typical returns the median time of a few calls.
func typical(do func()) float64 {
	figures := make([]float64, 5)
	for i := range figures {
		figures[i] = seconds(do)
	}
	return median(figures)
}

func (r *rig) setup(report *Report) {
	s := &report.Setup
	var mem cl.Mem
	s.Queue = typical(func() { r.NewQueue(0) })
	s.Buffer = typical(func() {
		mem = r.Buffer(0, ChunkBytes)
		r.Wait(r.Event(r.Queue.Fill(mem, 0, ChunkBytes, make([]byte, valueBytes), nil)))
	})
	s.Pinned = typical(func() { r.Pinned(ChunkBytes) })
	s.Build = seconds(func() { r.twice = r.Kernel(fmt.Sprintf(source, time.Now().UnixNano()), "twice") })
	s.FirstLaunch = seconds(func() {
		r.Launch(r.twice, mem, mem, 1)
		r.Check(r.Queue.Finish())
	})
}
