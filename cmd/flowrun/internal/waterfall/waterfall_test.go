package waterfall

import (
	"io"
	"math"
	"testing"
)

func TestLongHistoryKeepsItsBounds(t *testing.T) {
	const frames, burst, bin = 5*Rows + 3, 2000, 3001
	var h History
	for frame := range frames {
		power := make([]float32, 4096)
		if power[0], power[9] = 0.01, float32(math.NaN()); frame == burst {
			power[bin] = 8
		}
		h.Add(power)
	}
	if len(h.rows) != frames/8+1 || len(h.sum) != columns {
		t.Fatalf("%d rows of %d", len(h.rows), len(h.sum))
	}
	for name, c := range map[string][2]float64{
		"burst": {h.level(burst/8, bin/4), 0}, "last row": {h.level(frames/8, 0), -20}, "NaN": {h.level(0, 2), -200}, "peak": {h.peak[bin/4], 8},
	} {
		if !(math.Abs(c[0]-c[1]) < 1e-5) {
			t.Errorf("%s is %v, want %v", name, c[0], c[1])
		}
	}
}

func TestAxes(t *testing.T) {
	for _, c := range []struct {
		scale Scale
		label string
		bin1  float64
	}{
		{Scale{Rate: 250e3, Frequency: 433.92e6, Size: 10, Complex: true}, "Frequency (MHz)", 433.82},
		{Scale{Rate: 48e3, Size: 16}, "Frequency (kHz)", 3},
		{Scale{Size: 5, Complex: true}, "Frequency (cycles a sample)", -0.2},
	} {
		if label, at := c.scale.frequencies(); label != c.label || math.Abs(at(1)-c.bin1) > 1e-9 {
			t.Errorf("%+v: bin 1 is at %v in %s", c.scale, at(1), label)
		}
	}
	if ticks := roundTicks(12).Ticks(433.795, 434.045); len(ticks) != 5 || ticks[0].Label != "433.80" {
		t.Errorf("ticks are %v", ticks)
	}
	if ticks := roundTicks(4).Ticks(-0.2, 2); ticks[0].Label != "0" {
		t.Errorf("ticks are %v", ticks)
	}
}

func TestSilenceIsDrawn(t *testing.T) {
	var h History
	h.Add(make([]float32, 2))
	if err := h.WritePNG(io.Discard, Scale{Size: 2}); err != nil {
		t.Error(err)
	}
}
