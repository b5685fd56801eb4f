package message_test

import (
	"math"
	"math/cmplx"
	"os"
	"strings"
	"testing"

	"github.com/flowrun/flowrun/blocks/app"
	"github.com/flowrun/flowrun/flow/flowtest"
	"github.com/flowrun/flowrun/internal/testing/leaks"
	"github.com/flowrun/flowrun/scheduler"
)

func places(t *testing.T) []scheduler.Options {
	device := flowtest.Device(t)
	return []scheduler.Options{{Device: "cpu"}, {Device: device, Transfer: "mapped"}, {Device: device, Transfer: "staged"}}
}

func TestAMeasuredOffsetRetunesAMixer(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, os.WriteFile("tuner.yaml", []byte(`
ports:
  inputs: {in: [mixer, measure], tune: mixer.frequency, spare: measure.items}
  outputs: {out: mixer, offset: measure}
blocks:
  mixer: {type: mixer, frequency: 0}
  measure: {type: probe, measure: frequency, items: 2k}
`), 0o666))
	const ends = `
  in: {type: signal_source, rate: 48k, frequency: 3k}
  out: {type: null_sink}
`
	for _, text := range []string{`
  mixer: {type: mixer, frequency: 0}
  measure: {type: probe, measure: frequency, items: 2k, scale: -1}
connect: [in -> mixer -> out, in -> measure, measure.out -> mixer.frequency]`, `
  tuner: {type: tuner.yaml}
  negate: {type: message_map, expr: -x}
connect: [in -> tuner -> out, tuner.offset -> negate -> tuner.tune]`} {
		for _, o := range places(t) {
			g, out := load(t, "blocks:"+ends+text), app.NewSink[complex64]()
			g.Replace("out", out)
			o.Chunk = 512
			r, err := scheduler.Start(t.Context(), g, quiet(o))
			must(t, err)
			offset, previous, checked := 3e3, complex128(0), 0
			for c := range out.All(t.Context()) {
				for i, item := range c.Items {
					y := complex128(item)
					if got := cmplx.Phase(y/previous) / (2 * math.Pi) * 48e3; previous != 0 && math.Abs(got-offset) > 0.1 {
						t.Fatalf("%+v: the tone is at %g Hz at item %d, want %g", o, got, c.Index+uint64(i), offset)
					}
					for _, l := range c.Labels { // the phase step out of the labelled item is the first new one
						if l.Key == "param" && l.Index == c.Index+uint64(i) {
							offset = 0
						}
					}
					if previous = y; offset == 0 {
						checked++
					}
				}
				if checked > 10_000 {
					r.Stop()
				}
			}
			must(t, r.Wait())
		}
	}
}

func TestLoops(t *testing.T) {
	options := places(t)
	leaks.Check(t)
	const loop = `
blocks:
  in: {type: null_sink}
  sum: {type: add}
  back: {type: %s}
  out: {type: null_sink}
connect: [in -> sum.a -> out, sum -> back -> sum.b]`
	x := flowtest.Noise[float32](1000, 4)
	want := append([]float32(nil), x...)
	for i := 16; i < len(want); i++ {
		want[i] += want[i-16]
	}
	for _, o := range options {
		for _, back := range []string{"delay, items: 16", "copy"} {
			g, out := load(t, strings.Replace(loop, "%s", back, 1)), &flowtest.Sink[float32]{}
			g.Replace("in", &flowtest.Source[float32]{Items: x, Seed: 5})
			g.Replace("out", out)
			_, err := scheduler.Run(t.Context(), g, quiet(o))
			if back != "copy" {
				must(t, err)
				must(t, flowtest.Compare(out.Items, want, 0))
			} else if err == nil || !strings.Contains(err.Error(), "delay") || !strings.Contains(err.Error(), "sum -> back") && !strings.Contains(err.Error(), "back -> sum") {
				t.Errorf("a loop with no delay gave %v", err)
			}
		}
	}
}
