package filter

import (
	"encoding/json"
	"math"
	"os"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/flowrun/flowrun/dsp/design"
	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/flow/flowtest"
	"github.com/flowrun/flowrun/scheduler"
)

const audioRate = 48000

// scipy returns what testdata/designs.py wrote.
func scipy(t *testing.T) (figures struct {
	FIR       map[string][2][]float64
	IIR       map[string][][6]float64
	Resampled []float64
}) {
	text, err := os.ReadFile("testdata/designs.json")
	if err == nil {
		err = json.Unmarshal(text, &figures)
	}
	if err != nil || len(figures.FIR) == 0 || len(figures.IIR) == 0 {
		t.Fatal("no figures:", err)
	}
	return figures
}

func written(t *testing.T, name, text string) (flow.Block, error) {
	var values map[string]any
	if err := yaml.Unmarshal([]byte(text), &values); err != nil {
		t.Fatal(err)
	}
	var r flow.Registry
	Register(&r)
	return r.New(name, values)
}

func tapsOf(t *testing.T, text string) (re, im []float64) {
	block, err := written(t, "fir", "taps: "+text)
	if err == nil {
		re, im, err = block.(*FIR).Taps.At(audioRate)
	}
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return re, im
}

func TestDesignsMatchSciPy(t *testing.T) {
	for text, want := range scipy(t).FIR {
		re, im := tapsOf(t, text)
		if im == nil {
			im = make([]float64, len(re))
		}
		if err := flowtest.Compare(append(re, im...), append(want[0], want[1]...), 1e-8); err != nil {
			t.Errorf("%s: %v", text, err)
		}
	}
}

func TestWindowsMeetTheTransition(t *testing.T) {
	for name, depth := range map[string]float64{"none": 20, "hann": 43, "hamming": 51, "blackman": 74, "blackman_harris": 105, "kaiser": 59} {
		f := design.Measure(design.Response(tapsOf(t, "{lowpass: 10k, transition: 1k, window: "+name+"}")))
		if edge, got := f.Stop[0].Low*audioRate, -20*math.Log10(f.Leak); math.Abs(edge-10500) > 40 || got < depth {
			t.Errorf("%s: the stop band starts at %.0f Hz, %.1f dB down; want 10500 Hz and %g dB", name, edge, got, depth)
		}
	}
}

func TestListsAsWritten(t *testing.T) {
	for text, want := range map[string][]float64{
		"[1, 2.5e-1, '-3']":       {1, 0.25, -3},
		"[1, [0, 2]]":             {1, 0, 0, 2},
		"{Real: [1, 2], gain: 3}": {3, 6},
	} {
		if re, im := tapsOf(t, text); flowtest.Compare(append(re, im...), want, 0) != nil {
			t.Errorf("%s gives %v and %v", text, re, im)
		}
	}
}

func TestTapsReadBackAsWritten(t *testing.T) {
	for _, text := range []string{`[1,2]`, `[[1,0],[0,2]]`, `{"gain":3,"real":[1,2]}`, `{"bandpass":[300,3000],"window":"hann"}`} {
		block, err := written(t, "fir", "taps: "+text)
		if err != nil {
			t.Fatal(err)
		}
		if got, err := json.Marshal(block.(*FIR).Taps); string(got) != text {
			t.Errorf("%s reads back as %s (%v)", text, got, err)
		}
	}
}

func TestRefusals(t *testing.T) {
	for _, c := range []struct {
		name, text string
		rate       float64
		want       string
	}{
		{"fir", "taps: []", 0, "is empty"},
		{"fir", "taps: lowpass", 0, "neither a list nor a design"},
		{"fir", "taps: [1, x]", 0, "value 2"},
		{"fir", "taps: [1e39]", 0, "no finite 32-bit number"},
		{"fir", "taps: {lowpas: 1k}", 48e3, "lowpass"},
		{"fir", "taps: {lowpass: 1k}", 0, "rate, which is unknown"},
		{"fir", "taps: {lowpass: 24k}", 48e3, "half the rate, 24kHz"},
		{"fir", "taps: {lowpass: 1k, highpass: 2k}", 48e3, "both lowpass and highpass"},
		{"fir", "taps: {lowpass: 1k, gain: 0}", 48e3, "gain cannot be zero"},
		{"fir", "taps: {lowpass: 1k, rolloff: 0.2}", 48e3, "rolloff means nothing"},
		{"fir", "taps: {lowpass: 1k, transition: -1}", 48e3, "above 0"},
		{"fir", "taps: {lowpass: 1k, transition: 1e-300}", 48e3, "over the limit"},
		{"fir", "taps: {lowpass: 1k, window: haming}", 48e3, "hamming"},
		{"fir", "taps: {lowpass: 1k, window: hann, attenuation: 80}", 48e3, "of its own"},
		{"fir", "taps: {lowpass: 1k, window: hann, count: 2}", 48e3, "too few"},
		{"fir", "taps: {lowpass: 1k, count: 9, transition: 1k, attenuation: 80}", 48e3, "cannot all be set"},
		{"fir", "taps: {highpass: 1k, count: 10}", 48e3, "odd count"},
		{"fir", "taps: {bandpass: [3k, 1k]}", 48e3, "lower edge first"},
		{"fir", "taps: {bandpass: [-3k, 1k]}", 48e3, "complex_bandpass"},
		{"fir", "taps: {rrc: 96k}", 48e3, "interpolate"},
		{"fir", "taps: {rrc: 9600, rolloff: 35}", 48e3, "0.35"},
		{"fir", "{taps: [1], decimate: 0}", 0, "below the minimum"},
		{"resample", "{}", 0, "exactly one"},
		{"resample", "rate: 8k", 0, "rate, which is unknown"},
		{"resample", "ratio: 1e-30", 0, "two stages"},
		{"resample", "ratio: 1e6", 0, "two stages"},
		{"iir", "sections: [[1, 0, 0, 1, -2, 0]]", 0, "unstable"},
		{"iir", "sections: [[1, 0, 0, 0, 0, 0]]", 0, "a0 is not 0"},
		{"iir", "{notch: 1k, order: 4}", 48e3, "order means nothing"},
		{"iir", "lowpass: 30k", 48e3, "half the rate"},
		{"deemphasis", "tau: 75", 48e3, "above the maximum"},
		{"hilbert", "count: 64", 0, "must be odd"},
		{"correlator", "pattern: [0, 0]", 0, "all zeros"},
	} {
		block, err := written(t, c.name, c.text)
		if err == nil {
			err = planned(&flowtest.Source[float32]{Rate: c.rate}, block)
		}
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s %s: got %v, want %q", c.name, c.text, err, c.want)
		}
	}
	if err := planned(&flowtest.Source[[2]uint8]{}, &DCBlocker{}); err == nil || !strings.Contains(err.Error(), "{type: convert, to: cf32}") {
		t.Errorf("cu8 items: got %v", err)
	}
}

func planned(source, block flow.Block) error {
	var g flow.Graph
	g.Add("in", source)
	g.Add("block", block)
	g.Add("out", &until{})
	g.Chain("in", "block", "out")
	_, err := scheduler.Explain(&g, scheduler.Options{Device: "cpu"})
	return err
}
