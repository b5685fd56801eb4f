package topologies_test

import (
	"fmt"
	"math"
	"math/cmplx"
	"os"
	"path/filepath"
	"testing"

	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/scheduler"
)

// The stations are in the outermost whole channels, and only the file tells its rate.
func TestScannerCoversTheWholeBand(t *testing.T) {
	const spacing, deviation, tone = 12.5e3, 1e3, 500.0
	for rate, channels := range map[float64]int{3.2e6: 256, 1.024e6: 82} {
		edge := channels/2 - 1
		air := make([]complex64, int(rate*airSeconds))
		for i := range air {
			at := float64(i) / rate
			station := cmplx.Rect(0.5, deviation/tone*math.Sin(2*math.Pi*tone*at))
			air[i] = complex64(station * complex(math.Cos(2*math.Pi*float64(edge)*spacing*at), 0))
		}
		folder := t.TempDir()
		input := filepath.Join(folder, fmt.Sprintf("band_%.0fsps.cf32", rate))
		if err := os.WriteFile(input, flow.Cast[byte](air), 0o666); err != nil {
			t.Fatal(err)
		}
		tracks := listen(t, "scanner.yaml", filepath.Join(folder, "out.wav"), scheduler.Options{Device: "cpu"}, "input="+input)
		if len(tracks) != channels {
			t.Fatalf("%g S/s gives %d tracks, want %d", rate, len(tracks), channels)
		}
		for _, c := range []int{edge, channels - edge} {
			tracks[c].holds(t, loudness*deviation/2.5e3, 40, tone)
		}
	}
}
