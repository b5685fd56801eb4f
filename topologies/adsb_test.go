package topologies_test

import (
	"encoding/hex"
	"fmt"
	"log/slog"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/flowrun/flowrun/blocks"
	"github.com/flowrun/flowrun/flow/flowtest"
	"github.com/flowrun/flowrun/internal/oclgrind"
	"github.com/flowrun/flowrun/scheduler"
	"github.com/flowrun/flowrun/topologies"
)

// modeSRemainder divides a frame by the parity polynomial, a bit at a time.
func modeSRemainder(frame []byte) (r uint32) {
	for i := range 8 * len(frame) {
		if r = r<<1 | uint32(frame[i/8]>>(7-i%8)&1); r>>24 == 1 {
			r ^= 0x1FFF409
		}
	}
	return r
}

// receiveADSB runs adsb.yaml on a file and returns its lines.
func receiveADSB(t *testing.T, input, replies string, options scheduler.Options) ([]string, scheduler.Stats) {
	t.Helper()
	output := filepath.Join(t.TempDir(), "frames.txt")
	graph, err := topologies.Load("adsb.yaml", topologies.Options{
		Registry: blocks.Registry(), Vars: map[string]string{"input": input, "output": output, "replies": replies},
	})
	if err != nil {
		t.Fatal(err)
	}
	options.Device, options.Logger = flowtest.Device(t), slog.New(slog.DiscardHandler)
	stats, err := scheduler.Run(t.Context(), graph, options)
	if err != nil {
		t.Fatal(err)
	}
	text, err := os.ReadFile(output)
	if err != nil {
		t.Fatal(err)
	}
	return strings.Fields(string(text)), stats
}

// transmitModeS returns cu8 samples of random frames in noise, and their lines.
// The first frame opens the signal and the last, of lastBytes, closes it.
func transmitModeS(frames, lastBytes int) (signal []byte, lines []string) {
	random := rand.New(rand.NewPCG(1090, uint64(lastBytes)))
	sample := func(x complex128) {
		for _, part := range []float64{real(x), imag(x)} {
			signal = append(signal, byte(math.Round(127.5+part+1.5*random.NormFloat64())))
		}
	}
	for i := range frames {
		frame := make([]byte, 7+7*random.IntN(2))
		if i == frames-1 {
			frame = make([]byte, lastBytes)
		}
		for j := range len(frame) - 3 {
			frame[j] = byte(random.Uint32())
		}
		frame[0] = map[int]byte{7: 11, 14: 17}[len(frame)]<<3 | frame[0]&7
		parity := modeSRemainder(frame)
		copy(frame[len(frame)-3:], []byte{byte(parity >> 16), byte(parity >> 8), byte(parity)})
		if i%7 == 3 && i < frames-1 {
			frame[2] ^= 0x41 // damaged, and so not wanted
		} else {
			lines = append(lines, fmt.Sprintf("*%x;", frame))
		}

		for range i % 3 * random.IntN(200) { // every third follows without a pause
			sample(0)
		}
		chips := "1010000101000000"
		for bit := range 8 * len(frame) {
			chips += []string{"01", "10"}[frame[bit/8]>>(7-bit%8)&1]
		}
		level := 15 + 100*random.Float64()
		for n, chip := range chips {
			sample(cmplx.Rect(level*float64(chip-'0'), float64(i)+0.1*float64(n)))
		}
	}
	return signal, lines
}

func TestADSBFindsEveryGeneratedFrameOnce(t *testing.T) {
	frames := 400
	if oclgrind.Active() {
		frames = 5
	}
	for _, lastBytes := range []int{7, 14} {
		signal, want := transmitModeS(frames, lastBytes)
		input := filepath.Join(t.TempDir(), "air.cu8")
		if err := os.WriteFile(input, signal, 0o666); err != nil {
			t.Fatal(err)
		}
		for _, options := range []scheduler.Options{{Transfer: "staged"}, {Transfer: "mapped", Chunk: 4099}, {Transfer: "staged", Chunk: 97}} {
			if got, _ := receiveADSB(t, input, "false", options); !slices.Equal(got, want) {
				t.Errorf("%s, chunk %d: got %d frames, want %d; missing %v", options.Transfer, options.Chunk, len(got), len(want), linesMissing(got, want))
			}
		}
	}
}

// linesMissing returns the lines of want that got does not have as often.
func linesMissing(got, want []string) (missing []string) {
	count := map[string]int{}
	for _, line := range got {
		count[line]++
	}
	for _, line := range want {
		if count[line]--; count[line] < 0 {
			missing = append(missing, line)
		}
	}
	return missing
}

func TestADSBAgreesWithDump1090OnARecording(t *testing.T) {
	const recording = "../../shared/captures/adsb/modes1-a"
	expected, err := os.ReadFile(recording + ".expected.txt")
	if err != nil {
		t.Skip("the recording is absent: ", err)
	}
	onlyDF17 := func(lines []string) []string {
		return slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return line < "*88" || line >= "*90" })
	}
	lines, stats := receiveADSB(t, recording+".cu8", "false", scheduler.Options{Transfer: "staged"})
	for _, line := range lines {
		if frame, err := hex.DecodeString(strings.Trim(line, "*;")); err != nil || modeSRemainder(frame) != 0 {
			t.Errorf("%s fails its parity check", line)
		}
	}
	got, want := onlyDF17(lines), onlyDF17(strings.Fields(string(expected)))
	shared := len(want) - len(linesMissing(got, want))
	t.Logf("%d frames; %d DF17, of which %d are among dump1090's %d", len(lines), len(got), shared, len(want))
	if len(want) != 94 || len(got) < len(want) || shared < 80 {
		t.Error("too few frames")
	}

	var up, down uint64
	for _, edge := range stats.Edges {
		up, down = up+edge.BytesUploaded, down+edge.BytesDownloaded
	}
	if up != 400_000 || down != 16*((200_000+127)/128) {
		t.Errorf("%d bytes went up and %d came down", up, down)
	}
	if again, _ := receiveADSB(t, recording+".cu8", "false", scheduler.Options{Transfer: "mapped", Chunk: 1009}); !slices.Equal(again, lines) {
		t.Errorf("other chunks give other lines: %v", linesMissing(again, lines))
	}

	all, _ := receiveADSB(t, recording+".cu8", "true", scheduler.Options{})
	replies := linesMissing(lines, all)
	known := len(replies) - len(linesMissing(strings.Fields(string(expected)), replies))
	t.Logf("%d replies, of which dump1090 has %d", len(replies), known)
	if known < 25 || linesMissing(all, lines) != nil {
		t.Errorf("replies: %v", replies)
	}
}

func TestADSBKernelsAreCleanUnderOclgrind(t *testing.T) {
	oclgrind.Rerun(t, "^TestADSBFindsEveryGeneratedFrameOnce$")
}
