package fft

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/cmplxs"
	"gonum.org/v1/gonum/dsp/fourier"
)

func noise(n int) []complex64 {
	random, x := rand.New(rand.NewPCG(uint64(n), 1)), NewBuffer(n)
	for i := range x {
		x[i] = complex(2*random.Float32()-1, 2*random.Float32()-1)
	}
	return x
}

func widen(x []complex64) []complex128 {
	wide := make([]complex128, len(x))
	for i, v := range x {
		wide[i] = complex128(v)
	}
	return wide
}

func testSizes() []int {
	sizes := []int{96, 100, 120, 143, 160, 200, 240, 257, 384, 1000, 1200, 1536, 2187, 3125, 4097, 48000, 1 << 20}
	for n := 1; n <= 64; n++ {
		sizes = append(sizes, n)
	}
	for n := 128; n <= 1<<17; n *= 2 {
		sizes = append(sizes, n)
	}
	return sizes
}

func TestAgreesWithFloat64(t *testing.T) {
	const guard = complex64(7 + 7i)
	for _, size := range testSizes() {
		plan, reference := New(size), fourier.NewCmplxFFT(size)
		src := noise(size * (1 + 2500/size))
		for name, d := range map[string]struct {
			got  func(dst, src, scratch []complex64)
			want func(dst, src []complex128) []complex128
		}{"forward": {plan.Forward, reference.Coefficients}, "inverse": {plan.Inverse, reference.Sequence}} {
			want := widen(src)
			for frame := range slices.Chunk(want, size) {
				d.want(frame, frame)
			}
			room := slices.Repeat([]complex64{guard}, len(src)+2)
			got, inPlace := room[1:len(src)+1], slices.Clone(src)
			d.got(got, src, plan.NewScratch())
			d.got(inPlace, inPlace, plan.NewScratch())
			if e := cmplxs.Distance(widen(got), want, 2) / cmplxs.Norm(want, 2); e > 5e-7 || math.IsNaN(e) {
				t.Errorf("%s %d: relative RMS error %.3g", name, size, e)
			}
			if !slices.Equal(got, inPlace) || room[0] != guard || room[len(room)-1] != guard {
				t.Errorf("%s %d: differs in place, or writes outside dst", name, size)
			}
		}
	}
}

func BenchmarkForward(b *testing.B) {
	for _, size := range []int{8, 16, 64, 256, 512, 1000, 1024, 2048, 4096, 4097, 16384, 65536, 1 << 20} {
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			plan, src := New(size), noise(size*max(1, 8192/size))
			dst, scratch := NewBuffer(len(src)), plan.NewScratch()
			plan.Forward(dst, src, scratch)
			for b.Loop() {
				plan.Forward(dst, src, scratch)
			}
			b.ReportMetric(float64(b.N*len(src))/b.Elapsed().Seconds()/1e6, "MS/s")
		})
	}
}
