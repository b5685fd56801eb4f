package audio

import (
	"math"
	"testing"

	"github.com/flowrun/flowrun/flow"
)

// A radio gives 64 ms at a time for six hours, to a card with room for 400 ms.
func TestALiveStreamNeitherRunsDryNorFillsTheCard(t *testing.T) {
	const rate, target, burst = 48000, 9600, 3072
	for _, ppm := range []float64{-500, -30, 0, 30, 500} {
		c, held := clock{rate: rate, target: target}, float64(target)
		for range 6 * 3600 * rate / burst {
			held -= burst / (1 + ppm/1e6)
			if held <= 0 || held+burst > 2*target {
				t.Fatalf("at %g ppm the card comes to hold %g frames", ppm, held)
			}
			for _, frames := range []int{1000, 1000, 1000, 72} {
				held += float64(frames + c.slip(frames, int(held)))
			}
		}
	}
}

func TestAStreamThatWaitsForTheCardIsLeftAlone(t *testing.T) {
	c := clock{rate: 48000, target: 9600}
	for i := range 10_000 {
		if i%5 == 0 {
			c.full()
		}
		if c.slip(1000, 19000) != 0 {
			t.Fatal("a frame was slipped")
		}
	}
}

func TestStretchFollowsTheWave(t *testing.T) {
	wave := func(at float64, channel int) float64 { return 30000 * math.Sin(2*math.Pi*at/48+float64(channel)) }
	in := make([]int16, 2000)
	for i := range in {
		in[i] = int16(math.Round(wave(float64(i/2), i%2)))
	}
	for _, more := range []int{-1, 1} {
		out := flow.Cast[int16](stretch(flow.CI16, flow.Cast[byte](in), more))
		if len(out) != 2000+2*more {
			t.Fatalf("%d values came", len(out))
		}
		for i, got := range out {
			if want := wave(float64(i/2)*999/float64(999+more), i%2); math.Abs(float64(got)-want) > 3 {
				t.Fatalf("value %d is %d, want %g", i, got, want)
			}
		}
	}
}
