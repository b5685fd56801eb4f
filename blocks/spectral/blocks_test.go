package spectral

import (
	"fmt"
	"math"
	"math/cmplx"
	"slices"
	"strings"
	"testing"

	"github.com/flowrun/flowrun/blocks/filter"
	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/flow/flowtest"
	"github.com/flowrun/flowrun/scheduler"
)

var onHost = scheduler.Options{Device: "cpu"}

func TestFFT(t *testing.T) {
	t.Run("plain", func(t *testing.T) {
		f, x := FFT{Size: 1024}, flowtest.Noise[complex64](9*1024+100, 1)
		flowtest.Check(t, one(f, x, wantFFT(t, f, widen(x))))
	})
	t.Run("real, odd, windowed and shifted", func(t *testing.T) {
		f, x := FFT{Size: 15, Window: "kaiser", Shift: true}, flowtest.Noise[float32](3000, 2)
		flowtest.Check(t, one(f, x, wantFFT(t, f, widen(x))))
	})
	t.Run("frames, prime, inverse and shifted", func(t *testing.T) {
		f, x := FFT{Size: 17, Inverse: true, Shift: true, Window: "hamming"}, flowtest.Noise[complex64](17*90, 3)
		want := wantFFT(t, f, widen(x))
		f.Size = 0
		c := one(f, x, want)
		c.Frame = 17
		flowtest.Check(t, c)
	})
}

func TestStepLargerThanChunk(t *testing.T) {
	want := make([]complex64, 8194)
	want[0], want[4097] = 4097, 4097
	c := one(FFT{Size: 4097}, slices.Repeat([]complex64{1}, 8194), want)
	for _, device := range []string{"cpu", flowtest.Device(t)} {
		got := flowtest.Run(t, c, scheduler.Options{Device: device, Chunk: 1024}, 0)[0]
		if err := flowtest.Compare(got.Items, want, tolerance); err != nil || got.Stream.Type != flow.CF32.Vector(4097) {
			t.Errorf("on %s: %v, in frames of %v", device, err, got.Stream.Type)
		}
	}
}

func TestWindow(t *testing.T) {
	x, w := flowtest.Noise[float32](6000, 4), weights(t, "hann", 100)
	asReal, asComplex := make([]float32, len(x)), make([]float32, len(x))
	for i, v := range x {
		asReal[i], asComplex[i] = float32(float64(v)*w[i%100]), float32(float64(v)*w[i/2%100])
	}
	plain := one(Window{Size: 100}, flow.Cast[complex64](x[:5950]), flow.Cast[complex64](asComplex[:5950]))
	frames := one(Window{}, x, asReal)
	frames.Frame, frames.Tolerance, plain.Tolerance = 100, 1e-6, 1e-6
	flowtest.Check(t, plain)
	flowtest.Check(t, frames)
}

func TestSpectrum(t *testing.T) {
	p, x := Spectrum{Size: 64, Window: "hann", Average: 70, Overlap: 0.75}, flowtest.Noise[complex64](6000, 5)
	flowtest.Check(t, one(p, x, wantSpectrum(t, p, x)))

	p, audio := Spectrum{Size: 20, Window: "blackman", Average: 3, DB: true}, flowtest.Noise[float32](3010, 6)
	clear(audio[:60])
	flowtest.Check(t, one(p, audio, wantSpectrum(t, p, audio)))
}

func TestFullScaleToneReadsOne(t *testing.T) {
	const size, bin, average = 16, 3, 20000 // a plain float32 sum would drift
	tone, cosine := make([]complex64, size*average), make([]float32, size*average)
	for i := range tone {
		tone[i] = complex64(cmplx.Rect(1, 2*math.Pi*bin*float64(i%size)/size))
		cosine[i] = real(tone[i])
	}
	p := Spectrum{Size: size, Window: "hamming", Average: average}
	for name, got := range map[string]float32{
		"complex": flowtest.Run(t, one(p, tone, []float32{}), onHost, 0)[0].Items[size/2+bin],
		"real":    flowtest.Run(t, one(p, cosine, []float32{}), onHost, 0)[0].Items[bin],
	} {
		if math.Abs(float64(got)-1) > 2e-6 {
			t.Errorf("a %s tone reads %v", name, got)
		}
	}
}

func TestChannelizer(t *testing.T) {
	for _, c := range []struct{ channels, oversample, taps int }{{64, 1, 1024}, {10, 2, 333}} {
		t.Run(fmt.Sprint(c), func(t *testing.T) {
			h, x := flowtest.Noise[float64](c.taps, 7), flowtest.Noise[complex64](5003, 8)
			block := Channelizer{Channels: c.channels, Oversample: c.oversample, Taps: &filter.Taps{Real: h}}
			flowtest.Check(t, one(block, x, wantChannels(c.channels, c.channels/c.oversample, h, widen(x))))
		})
	}
}

func TestAnyChannelCount(t *testing.T) {
	for _, c := range []struct{ channels, oversample int }{{1, 1}, {2, 2}, {3, 1}, {9, 3}, {17, 1}, {100, 2}} {
		h, _ := defaultPrototype(c.channels)
		x := flowtest.Noise[float32](2003, 8)
		block := Channelizer{Channels: c.channels, Oversample: c.oversample}
		compareOn(t, "cpu", one(block, x, wantChannels(c.channels, c.channels/c.oversample, h, widen(x))))
	}
}

func TestChannelizerAgreesWithGNURadio(t *testing.T) {
	x := []complex64{0}
	for i := range 12 {
		x = append(x, complex(float32(i%5-2), float32(i*i%7-3)))
	}
	// pfb.channelizer_ccf(4, taps, 1) of GNU Radio 3.10.5.1, given x[1:].
	want := []complex64{-10 - 17i, -10 + 13i, 6 + 3i, 18 - 3i, -18 - 57i, 0 + 9i, 2 + 19i, 36 - 3i, 13 - 12i, -19 - 44i, -31 + 0i, 33 - 8i}
	block := Channelizer{Channels: 4, Taps: &filter.Taps{Real: []float64{1, 2, 3, 4, 5, -6, 7, 8}}}
	if err := flowtest.Compare(flowtest.Run(t, one(block, x, want), onHost, 0)[0].Items[4:], want, tolerance); err != nil {
		t.Error(err)
	}
}

func TestDefaultChannelResponse(t *testing.T) {
	for _, channels := range []int{4, 7, 64} {
		h, _ := defaultPrototype(channels)
		for f := 0.0; f < 2; f += 0.005 { // in channel spacings
			var sum complex128
			for j, tap := range h {
				sum += cmplx.Rect(tap, 2*math.Pi*f*float64(j)/float64(channels))
			}
			db := 20 * math.Log10(cmplx.Abs(sum))
			if f <= 0.34 && math.Abs(db) > 0.01 || math.Abs(f-0.5) < 1e-6 && math.Abs(db+6.02) > 0.05 || f >= 0.66 && db > -79 {
				t.Errorf("%d channels: %.2f dB at %.3f", channels, db, f)
			}
		}
	}
}

func TestSelectChannel(t *testing.T) {
	x := flowtest.Noise[int16](5*400, 9)
	var want []int16
	for frame := range slices.Chunk(x, 5) {
		want = append(want, frame[3])
	}
	c := one(SelectChannel{Channel: -2}, x, want)
	c.Frame, c.Tolerance = 5, 0
	flowtest.Check(t, c)

	c.Frequency = 100e6
	for _, f := range []struct {
		block SelectChannel
		want  float64
	}{
		{SelectChannel{Channel: 2, Spacing: new(1e3)}, 100.002e6}, {SelectChannel{Channel: 3, Spacing: new(1e3)}, 99.998e6},
		{SelectChannel{Channel: -1, Spacing: new(1e3)}, 99.999e6}, {SelectChannel{Channel: 0}, 100e6}, {SelectChannel{Channel: 1}, 0},
	} {
		c.New = func() flow.Block { return &f.block }
		if got := flowtest.Run(t, c, onHost, 0)[0].Stream.Frequency; got != f.want {
			t.Errorf("channel %d is at %v, want %v", f.block.Channel, got, f.want)
		}
	}
}

func TestRefusals(t *testing.T) {
	var r flow.Registry
	Register(&r)
	type values = map[string]any
	for _, c := range []struct {
		name   string
		values values
		in     flow.Type
		want   string
	}{
		{"fft", nil, flow.CF32, "need a size"},
		{"fft", values{"size": 8}, flow.CU8, "convert, to: cf32"},
		{"fft", values{"size": 8}, flow.F32.Vector(2), "frames have 2"},
		{"fft", values{"size": "1G"}, flow.F32, "16777216"},
		{"window", values{"size": 8, "window": "haming"}, flow.F32, "hamming"},
		{"spectrum", nil, flow.F32.Vector(2), "select_channel"},
		{"spectrum", values{"average": "1M"}, flow.F32, "at most 65536"},
		{"spectrum", values{"overlap": 50}, flow.F32, "0.99"},
		{"channelizer", values{"channels": 5, "oversample": 2}, flow.CF32, "channels: 6"},
		{"channelizer", values{"channels": 4, "taps": []any{1, []any{0, 1}}}, flow.CF32, "must be real"},
		{"channelizer", values{"channels": 4, "taps": values{"lowpass": "5k"}}, flow.CF32, "rate"},
		{"select_channel", values{"channel": 4}, flow.CF32.Vector(4), "from 0 to 3"},
	} {
		block, err := r.New(c.name, c.values)
		if err == nil {
			err = block.(interface{ Setup(*flow.Setup) error }).Setup(&flow.Setup{In: []flow.Stream{{Type: c.in}}, Out: make([]flow.Stream, 1)})
		}
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s %v on %v: got %v, want %q", c.name, c.values, c.in, err, c.want)
		}
	}
}
