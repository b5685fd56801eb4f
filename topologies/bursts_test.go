package topologies_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"math/cmplx"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/flowrun/flowrun/flow"
)

type heardBurst struct {
	start, length, offset, symbol float64 // s, ms, kHz, us
	kind, bits                    string
}

func parseBursts(t *testing.T, lines []string) []heardBurst {
	bursts := make([]heardBurst, len(lines))
	for i, line := range lines {
		b, level, count, packed := &bursts[i], 0, 0, []byte(nil)
		n, err := fmt.Sscanf(line, "%f %s %fms %fkHz %ddB %fus {%d}%x", &b.start, &b.kind, &b.length, &b.offset, &level, &b.symbol, &count, &packed)
		if err != nil && (n != 5 || b.kind != "carrier") {
			t.Fatalf("%s: %v", line, err)
		}
		for bit := range count {
			b.bits += strconv.Itoa(int(packed[bit/8] >> (7 - bit%8) & 1))
		}
	}
	return bursts
}

// keyed returns 0.7 s of cu8 with the bursts in Gaussian noise. FSK is ±30 kHz.
func keyed(rate, noise float64, bursts []heardBurst) []uint8 {
	iq := make([]complex64, int(0.7*rate))
	for _, b := range bursts {
		phase := 0.0
		for n := range int(b.length * 1e-3 * rate) {
			hertz, on := 1e3*b.offset, b.kind == "carrier" || b.bits[int(float64(n)/rate*1e6/b.symbol)] == '1'
			if b.kind == "FSK" {
				hertz, on = hertz+map[bool]float64{true: 30e3, false: -30e3}[on], true
			}
			if phase += 2 * math.Pi * hertz / rate; on {
				iq[int(b.start*rate)+n] = complex64(cmplx.Rect(0.5, phase))
			}
		}
	}
	var samples []uint8
	for _, x := range hiss(flow.Cast[float32](iq), 1, noise) {
		samples = append(samples, uint8(max(0, min(255, 128+127.5*x))))
	}
	return samples
}

func TestBurstsGivesTimesAndBits(t *testing.T) {
	const bits = "1010101010101010001011011101010000110001111010011011100101000011"
	sent := []heardBurst{
		{start: 0, length: 32, offset: -40, symbol: 500, kind: "OOK", bits: bits},
		{start: 0.2, length: 6.4, offset: 12, symbol: 100, kind: "FSK", bits: bits},
		{start: 0.3, length: 20, offset: 5, kind: "carrier"},
		{start: 0.4, length: 3.328, offset: -8, symbol: 52, kind: "FSK", bits: bits},
		{start: 0.6872, length: 12.8, offset: 70, symbol: 200, kind: "OOK", bits: bits},
	}
	for _, c := range [][2]float64{{250e3, 0.005}, {250e3, 0.08}, {1024e3, 0.08}} {
		lines := decode(t, "bursts.yaml", saved(t, "air.cu8", keyed(c[0], c[1], sent)), "rate", fmt.Sprint(c[0]))
		if !slices.EqualFunc(parseBursts(t, lines), sent, func(a, b heardBurst) bool {
			return a.kind == b.kind && a.bits == b.bits && math.Abs(a.start-b.start) < 20e-6 &&
				math.Abs(a.length-b.length) < 0.04 && math.Abs(a.offset-b.offset) < 2 && math.Abs(a.symbol-b.symbol) <= b.symbol/100
		}) {
			t.Errorf("rate %g, noise %g:\n%s", c[0], c[1], strings.Join(lines, "\n"))
		}
	}
}

// cutOut returns the SigMF data file of input's bursts, having checked its annotations.
func cutOut(t *testing.T, input string) string {
	stem := filepath.Join(t.TempDir(), "cut.sigmf")
	bursts := parseBursts(t, decode(t, "bursts.yaml", input, "cut", stem+"-data"))
	var meta struct {
		Annotations []struct {
			Start int    `json:"core:sample_start"`
			Count int    `json:"core:sample_count"`
			Label string `json:"core:label"`
		}
	}
	whole, cut := contents(t, input), contents(t, stem+"-data")
	if err := json.Unmarshal(contents(t, stem+"-meta"), &meta); err != nil || len(meta.Annotations) != len(bursts) || len(cut) > len(whole)/2 {
		t.Fatalf("%d annotations for %d bursts, in %d bytes of %d: %v", len(meta.Annotations), len(bursts), len(cut), len(whole), err)
	}
	for i, a := range meta.Annotations {
		at, b := int(math.Round(bursts[i].start*250e3)), bursts[i]
		if a.Label != b.kind || math.Abs(float64(a.Count)-250*b.length) > 2 || !bytes.Equal(cut[2*a.Start:][:2*a.Count], whole[2*at:][:2*a.Count]) {
			t.Errorf("annotation %+v is not the burst %+v", a, b)
		}
	}
	return stem + "-data"
}

func TestRTL433ReadsGeneratedBurstsThatAreCutOut(t *testing.T) {
	const bits = "101010101010101000101101110101000011000111101001"
	cut := cutOut(t, saved(t, "air.cu8", keyed(250e3, 0.01, []heardBurst{
		{start: 0.3, length: 24, offset: 20, symbol: 500, kind: "OOK", bits: bits},
		{start: 0.5, length: 5.6, symbol: 100, kind: "FSK", bits: "10101010" + bits},
	})))
	read := peer(t, "rtl_433", "-c", "0", "-R", "0", "-F", "json", "-r", cut,
		"-X", "n=ook,m=OOK_PCM,s=500,l=500,r=5000", "-X", "n=fsk,m=FSK_PCM,s=100,l=100,r=1000")
	wantLines(t, groups(`"model" : "(\w+)".*"data" : "a+2dd431e9`, read), []string{"ook", "fsk"})
}

func TestBurstsAgreesWithRTL433OnRecordings(t *testing.T) {
	t.Run("OOK", func(t *testing.T) {
		input, expected := captured(t, "ism/moisture_g001_433.92M_250k.cu8")
		bursts := parseBursts(t, decode(t, "bursts.yaml", input))
		if len(bursts) != 1 || bursts[0].kind != "OOK" || !strings.Contains(expected, fmt.Sprintf("package\t@%.6fs", bursts[0].start)) {
			t.Fatalf("%+v", bursts)
		}
		// Its counts of the pulses of one to four symbols, and then of the gaps after them.
		pulses := strings.FieldsFunc(bursts[0].bits, func(r rune) bool { return r == '0' })
		gaps := strings.FieldsFunc(strings.Trim(bursts[0].bits, "0"), func(r rune) bool { return r == '1' })
		gaps = append(gaps, "0") // after a first blip that is too short for a symbol
		for heading, runs := range map[string][]string{"Pulse width": pulses, "Gap width": gaps} {
			table := groups(`(?s)`+heading+` distribution:(.*?)\n\w`, expected)[0]
			theirs, ours := map[int]int{}, map[int]int{}
			for _, row := range groups(`count: *(\d+, +width: *\d+)`, table) {
				var count, width int
				if _, err := fmt.Sscanf(row, "%d, width: %d", &count, &width); err == nil && width > 500 {
					theirs[(width+500)/1000] = count
				}
			}
			for _, run := range runs {
				ours[len(run)]++
			}
			if fmt.Sprint(ours) != fmt.Sprint(theirs) {
				t.Errorf("%s: got %v, want %v", heading, ours, theirs)
			}
		}
	})
	t.Run("FSK", func(t *testing.T) {
		input, expected := captured(t, "ism/tpms_g001_433.92M_250k.cu8")
		bursts := parseBursts(t, decode(t, "bursts.yaml", input))
		if len(bursts) != 4 {
			t.Fatalf("%+v", bursts)
		}
		// The last three hold the sensor's id, in Manchester code.
		id, _ := strconv.ParseUint(groups(`"id" : "(\w+)"`, expected)[0], 16, 32)
		coded := strings.NewReplacer("0", "01", "1", "10").Replace(fmt.Sprintf("%032b", id))
		for i, b := range bursts {
			if b.kind != "FSK" || !strings.Contains(expected, fmt.Sprintf("@%.6fs", b.start)) || strings.Contains(b.bits, coded) != (i > 0) {
				t.Errorf("%+v", b)
			}
		}
	})
	for _, name := range []string{"moisture", "tpms"} {
		t.Run("cut "+name, func(t *testing.T) {
			input, expected := captured(t, "ism/"+name+"_g001_433.92M_250k.cu8")
			const message = `("model" .* "mic" : "\w+")`
			wantLines(t, groups(message, peer(t, "rtl_433", "-c", "0", "-F", "json", "-r", cutOut(t, input))), groups(message, expected))
		})
	}
}

func TestBurstsTakesASteadyCarrierAsNoiseAndStillHearsAboveIt(t *testing.T) {
	iq := make([]complex64, 4*50_000)
	for n := 20_000; n < len(iq); n++ {
		if iq[n] = 0.05; n >= 150_000 && n < 151_000 && n/100%2 == 0 {
			iq[n] = 0.8
		}
	}
	lines := decode(t, "bursts.yaml", saved(t, "air_50k.cf32", hiss(flow.Cast[float32](iq), 1, 0.002)))
	if b := parseBursts(t, lines); len(b) != 2 || b[0].kind != "carrier" || math.Abs(b[0].length-2000) > 1 || math.Abs(b[1].start-3)*50e3 > 1.5 || b[1].bits != "101010101" {
		t.Errorf("%q", lines)
	}
}
