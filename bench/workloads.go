package main

import (
	"math"
	"slices"

	"github.com/flowrun/flowrun/blocks/opencl"
	"github.com/flowrun/flowrun/flow"
)

// workload is a chain of blocks. Its exported fields go to the peers, whose
// scripts build the same chain from them.
type workload struct {
	Kind     string      `json:"kind"`
	Count    int         `json:"count"` // of blocks, FFT points or channels
	Taps     [][]float32 `json:"taps"`  // of each filter
	Decimate []int       `json:"decimate"`
	Mix      float64     `json:"mix"` // cycles a sample
	Bytes    bool        `json:"cu8"`

	item    flow.Type
	stages  []stage
	traffic float64 // bytes that must be read and written for each input item
}

// rotate is what the kernel chains run: one multiplication by 0.6 + 0.8i.
const rotate = `kernel void rotate_item(global const float2 *in, global float2 *out) {
	size_t i = get_global_id(0);
	float2 x = in[i];
	out[i] = (float2)(0.6f * x.x - 0.8f * x.y, 0.8f * x.x + 0.6f * x.y);
}`

const chainLength = 8

func workloadNamed(name string) workload {
	w := workload{item: flow.CF32, traffic: 2 * sampleSize}
	repeat := func(kind string, n int, s stage) { w.Kind, w.Count, w.stages = kind, n, slices.Repeat([]stage{s}, n) }
	fir := func(taps []float32, decimate int) {
		w.Taps, w.Decimate = append(w.Taps, taps), append(w.Decimate, decimate)
		w.stages = append(w.stages, named("fir", values{"taps": taps, "decimate": decimate}))
	}
	switch name {
	case "kernels8":
		repeat("multiply", chainLength, made(func() *opencl.Kernel { return &opencl.Kernel{Code: rotate} }))
	case "copy10":
		repeat("copy", 10, named("copy", nil))
	case "copy200":
		repeat("copy", 200, named("copy", nil))
	case "mul8":
		repeat("multiply", chainLength, named("multiply_const", values{"value": 0.6 + 0.8i}))
	case "fir128":
		w.Kind = "fir"
		fir(lowPass(128, 0.05), 1)
	case "fir128d8":
		w.Kind, w.traffic = "fir", sampleSize*(1+1.0/8)
		fir(lowPass(128, 0.05), 8)
	case "fft1024-alone":
		w.Kind, w.Count, w.stages = "fft", 1024, []stage{named("fft", values{"size": 1024})}
	case "fft1024":
		w.Kind, w.Count, w.traffic = "spectrum", 1024, sampleSize+4
		w.stages = []stage{named("fft", values{"size": w.Count}), named("power", nil)}
	case "fm", "fm-cu8":
		if name == "fm-cu8" {
			w.Bytes, w.item, w.stages = true, flow.CU8, []stage{named("convert", values{"to": "cf32"})}
		}
		w.Kind, w.Mix, w.traffic = "fm", 250e3/sampleRate, float64(w.item.Size())+4.0/50
		w.stages = append(w.stages, named("mixer", values{"frequency": 250e3}))
		fir(lowPass(101, 100e3/sampleRate), 10)
		w.stages = append(w.stages, named("fm_demod", values{"gain": 1}))
		fir(lowPass(81, 15e3/(sampleRate/10)), 5)
	case "channelizer":
		w.Kind, w.Count, w.Taps = "channelizer", 64, [][]float32{lowPass(1024, 0.5/64)}
		w.stages = []stage{named("channelizer", values{"channels": w.Count, "taps": w.Taps[0]})}
	default:
		panic("no workload is named " + name)
	}
	return w
}

// lowPass is a sinc under a Hamming window, with its cut-off in cycles a sample.
func lowPass(n int, cutoff float64) []float32 {
	taps := make([]float32, n)
	for i := range taps {
		t, h := float64(i)-float64(n-1)/2, 2*cutoff
		if t != 0 {
			h = math.Sin(2*math.Pi*cutoff*t) / (math.Pi * t)
		}
		taps[i] = float32(h * (0.54 - 0.46*math.Cos(2*math.Pi*float64(i)/float64(n-1))))
	}
	return taps
}
