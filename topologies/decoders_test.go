package topologies_test

import (
	"encoding/binary"
	"log/slog"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/flowrun/flowrun/blocks"
	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/scheduler"
	"github.com/flowrun/flowrun/topologies"
)

// decode runs a receiver on the host, with settings as name, value, name, value,
// and returns its lines. Other chunks must give the same.
func decode(t *testing.T, receiver, input string, settings ...string) []string {
	t.Helper()
	lines := decodeInChunks(t, 0, receiver, input, settings...)
	if again := decodeInChunks(t, 331, receiver, input, settings...); !slices.Equal(again, lines) {
		t.Errorf("small chunks give %q, and large ones %q", again, lines)
	}
	return lines
}

func decodeInChunks(t *testing.T, chunk int, receiver, input string, settings ...string) []string {
	t.Helper()
	output := filepath.Join(t.TempDir(), "lines.txt")
	vars := map[string]string{"input": input, "output": output}
	for pair := range slices.Chunk(settings, 2) {
		vars[pair[0]] = pair[1]
	}
	graph, err := topologies.Load(receiver, topologies.Options{Registry: blocks.Registry(), Vars: vars})
	if err == nil {
		_, err = scheduler.Run(t.Context(), graph, scheduler.Options{Device: "cpu", Chunk: chunk, Logger: slog.New(slog.DiscardHandler)})
	}
	if err != nil {
		t.Fatal(err)
	}
	return strings.FieldsFunc(string(contents(t, output)), func(r rune) bool { return r == '\n' })
}

func contents(t *testing.T, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func saved[T flow.Element](t *testing.T, name string, items []T) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, flow.Cast[uint8](items), 0o666); err != nil {
		t.Fatal(err)
	}
	return path
}

// captured returns an outside recording's path, and what another decoder made of it.
func captured(t *testing.T, name string) (path, expected string) {
	t.Helper()
	path = "../../shared/captures/" + name
	text, err := os.ReadFile(strings.TrimSuffix(path, filepath.Ext(path)) + ".expected.txt")
	if err != nil {
		t.Skip("the recording is absent: ", err)
	}
	return path, string(text)
}

// peer runs another project's program, and returns what it printed.
func peer(t *testing.T, program string, args ...string) string {
	t.Helper()
	out, err := exec.CommandContext(t.Context(), program, args...).Output()
	if err != nil {
		t.Fatalf("%s (make test installs it): %v\n%s", program, err, out)
	}
	return string(out)
}

// groups returns the first group of each match.
func groups(pattern, text string) (found []string) {
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		found = append(found, match[1])
	}
	return found
}

func wantLines(t *testing.T, got, want []string) {
	t.Helper()
	if len(want) == 0 || !slices.Equal(got, want) {
		t.Errorf("got:\n%s\nwant:\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}

// hiss returns gain·audio with Gaussian noise of the RMS value level.
func hiss(audio []float32, gain, level float64) []float32 {
	random, noisy := rand.New(rand.NewPCG(1, uint64(len(audio)))), make([]float32, len(audio))
	for n, x := range audio {
		noisy[n] = float32(gain*float64(x) + level*random.NormFloat64())
	}
	return noisy
}

// onAir sends audio of 48 kHz as FM at 240 kS/s, offset hertz from the centre, in noise.
func onAir(audio []float32, deviation, offset float64) []complex64 {
	random, iq, phase := rand.New(rand.NewPCG(2, 3)), make([]complex64, 5*len(audio)), 0.0
	for n := range iq {
		phase += 2 * math.Pi * (offset + deviation*float64(audio[n/5])) / 240e3
		iq[n] = complex64(cmplx.Rect(0.2, phase) + complex(0.1*random.NormFloat64(), 0.1*random.NormFloat64()))
	}
	return iq
}

func pcm(audio []float32) []int16 {
	samples := make([]int16, len(audio))
	for n, x := range audio {
		samples[n] = int16(max(-1, min(x, 1)) * math.MaxInt16)
	}
	return samples
}

// stereoWAV returns a WAV file of 16 bits whose two channels are the parts of frames.
func stereoWAV(rate uint32, frames []complex64) []byte {
	size := uint32(4 * len(frames))
	file, _ := binary.Append([]byte("RIFF"), binary.LittleEndian, 36+size)
	file, _ = binary.Append(append(file, "WAVEfmt "...), binary.LittleEndian, []uint32{16, 2<<16 | 1, rate, 4 * rate, 16<<16 | 4})
	file, _ = binary.Append(append(file, "data"...), binary.LittleEndian, size)
	return append(file, flow.Cast[uint8](pcm(flow.Cast[float32](frames)))...)
}

// eachForm decodes audio of 48 kHz, with peaks of 1, in each form that users have.
func eachForm(t *testing.T, receiver string, audio []float32, deviation float64, want []string) {
	twice := make([]complex64, len(audio))
	for n, x := range audio {
		twice[n] = complex(x/2, x/2)
	}
	left, right, unequal := slices.Clone(twice), slices.Clone(twice), slices.Clone(twice)
	for n, noise := range hiss(audio, 0, 0.01) {
		x := audio[n] / 2
		left[n], right[n], unequal[n] = complex(x, noise), complex(10*noise, x), complex(x, noise-0.7*x)
	}
	damaged := slices.Concat([]float32{float32(math.NaN()), float32(math.Inf(1)), 1e30}, make([]float32, 24_000), audio)
	for name, args := range map[string][]string{
		"inverted, quiet and noisy": {saved(t, "a.f32", hiss(audio, -0.001, 0.0002)), "rate", "48k"},
		"a fast clock":              {saved(t, "a.f32", audio), "rate", "48.05k"},
		"after NaN and infinity":    {saved(t, "a.f32", damaged), "rate", "48k"},
		"stereo audio":              {saved(t, "a.wav", stereoWAV(48_000, twice))},
		"left channel, hiss beside": {saved(t, "a.wav", stereoWAV(48_000, left))},
		"right channel, loud hiss":  {saved(t, "a.wav", stereoWAV(48_000, right))},
		"channels that differ":      {saved(t, "a.wav", stereoWAV(48_000, unequal))},
		"IQ exactly in tune":        {saved(t, "a_240k.cf32", onAir(audio, deviation, 0))},
		"mistuned IQ":               {saved(t, "a_240k.cf32", onAir(audio, deviation, 1500))},
		"IQ in a WAV file, offset":  {saved(t, "a.wav", stereoWAV(240_000, onAir(audio, -deviation, -50e3))), "offset", "-50k"},
	} {
		t.Run(name, func(t *testing.T) { wantLines(t, decode(t, receiver, args[0], args[1:]...), want) })
	}
}

func TestDecodersInventNothingFromNoiseOrSilence(t *testing.T) {
	input := saved(t, "noise.f32", slices.Concat(make([]float32, 48_000), hiss(make([]float32, 60*48_000), 0, 0.2)))
	for _, receiver := range []string{"pocsag.yaml", "ax25.yaml"} {
		if lines := decodeInChunks(t, 0, receiver, input, "rate", "48k"); len(lines) > 0 {
			t.Errorf("%s: %q", receiver, lines)
		}
	}
	for _, iq := range [][]float32{make([]float32, 2), make([]float32, 200_000), hiss(make([]float32, 5_000_000), 0, 0.02)} {
		if lines := decodeInChunks(t, 0, "bursts.yaml", saved(t, "noise.cf32", iq)); len(lines) > 0 {
			t.Errorf("bursts.yaml: %q", lines)
		}
	}
}
