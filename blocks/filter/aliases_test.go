package filter

import (
	"strings"
	"testing"

	"github.com/flowrun/flowrun/flow/flowtest"
)

func TestAPassBandThatFoldsIsRefused(t *testing.T) {
	for text, folds := range map[string]bool{
		"{taps: {lowpass: 200k}, decimate: 10}":                   true,
		"{taps: {lowpass: 50k}, decimate: 10}":                    false,
		"{taps: {lowpass: 200k}, decimate: 10, interpolate: 3}":   true,
		"{taps: {lowpass: 200k}, decimate: 10, interpolate: 4}":   false,
		"{taps: {highpass: 10k}, decimate: 2}":                    true,
		"{taps: {bandstop: [10k, 20k]}, decimate: 2}":             true,
		"{taps: {bandpass: [10k, 40k]}, decimate: 10}":            false,
		"{taps: {bandpass: [110k, 140k]}, decimate: 10}":          true,
		"{taps: {complex_bandpass: [-60k, 10k]}, decimate: 10}":   true,
		"{taps: {complex_bandpass: [130k, 170k]}, decimate: 10}":  true,
		"{taps: {complex_bandpass: [-140k, -90k]}, decimate: 10}": false,
		"{taps: {rrc: 100k}, decimate: 10}":                       false,
		"{taps: {rrc: 100k}, decimate: 20}":                       true,
		"{taps: {gaussian: 100k}, decimate: 20}":                  true,
		"{taps: [1, 1], decimate: 20}":                            false,
	} {
		block, err := written(t, "fir", text)
		if err != nil {
			t.Fatal(err)
		}
		err = planned(&flowtest.Source[complex64]{Rate: 1e6}, block)
		if (err != nil) != folds || folds && !strings.Contains(err.Error(), "folds") {
			t.Errorf("%s: %v", text, err)
		}
	}
}
