package topologies_test

import (
	"fmt"
	"math"
	"math/cmplx"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/scheduler"
)

// An impairment changes audio with peaks of 1.
type impairment func(audio []float32) []float32

// clocked plays the audio at this speed.
func clocked(speed float64) impairment {
	return func(audio []float32) (played []float32) {
		for at := 0.0; int(at)+1 < len(audio); at += speed {
			n, share := math.Modf(at)
			played = append(played, audio[int(n)]+float32(share)*(audio[int(n)+1]-audio[int(n)]))
		}
		return played
	}
}

// lowPass has one pole, at a share of the rate.
func lowPass(corner float64) impairment {
	return func(audio []float32) (filtered []float32) {
		y, weight := float32(0), float32(1-math.Exp(-2*math.Pi*corner))
		for _, x := range audio {
			y += weight * (x - y)
			filtered = append(filtered, y)
		}
		return filtered
	}
}

func highPass(corner float64) impairment {
	return func(audio []float32) []float32 {
		filtered := lowPass(corner)(audio)
		for n, x := range audio {
			filtered[n] = x - filtered[n]
		}
		return filtered
	}
}

// mistuned adds an offset that starts with the signal.
func mistuned(offset float32) impairment {
	return func(audio []float32) []float32 {
		shifted := make([]float32, 5000)
		for _, x := range audio {
			shifted = append(shifted, x+offset)
		}
		return shifted
	}
}

func afterLoudNoise(audio []float32) []float32 {
	return slices.Concat(hiss(make([]float32, 500_000), 0, 1.5), clocked(1.03)(audio))
}

// recorded gives the audio as a sound card would, with a little noise.
func recorded(audio []float32) []float32 {
	peak := max(slices.Max(audio), -slices.Min(audio))
	return hiss(slices.Concat(audio, make([]float32, 2000)), 0.8/float64(peak), 0.005)
}

func TestAX25KeepsUpWithDireWolfOnImpairedAudio(t *testing.T) {
	var sent []string
	for i := range 8 {
		sent = append(sent, fmt.Sprintf("N0CALL>APRS:>report %d from the hill", i))
	}
	script := saved(t, "packets.txt", []byte(strings.Join(sent, "\n")+"\n"))
	for i := range sent {
		sent[i] += "<0x0a>"
	}
	for baud, tilt := range map[string][2]float64{"1200": {300, 5000}, "9600": {3000, 600}} {
		wav := contents(t, direwolfAudio(t, baud, "48000", script))
		var audio []float32
		for _, x := range flow.Cast[int16](wav[44:]) {
			audio = append(audio, float32(x))
		}
		audio = hiss(audio, 1/float64(slices.Max(audio)), 0)
		for name, impair := range map[string]impairment{
			"fast": clocked(1.033), "slow": clocked(0.967), "mistuned": mistuned(1.2), "after noise": afterLoudNoise,
			"low pass": lowPass(tilt[0] / 48e3), "high pass": highPass(tilt[1] / 48e3),
		} {
			t.Run(baud+"/"+name, func(t *testing.T) {
				samples := flow.Cast[uint8](pcm(recorded(impair(audio))))
				size := flow.Cast[uint8]([]uint32{uint32(len(samples))})
				input := saved(t, "a.wav", slices.Concat(wav[:40], size, samples))
				t.Logf("atest has %d of %d", len(groups(`(DECODED)\[`, peer(t, "atest", "-B", baud, input))), len(sent))
				wantLines(t, decodeInChunks(t, 0, "ax25.yaml", input), sent)
			})
		}
		if baud == "1200" {
			input := saved(t, "a.f32", recorded(clocked(1240.0/1200)(audio)))
			wantLines(t, decodeInChunks(t, 0, "ax25.yaml", input, "rate", "48k", "baud", "1240"), sent)
		}
	}
}

func TestPOCSAGKeepsUpWithMultimonOnImpairedAudio(t *testing.T) {
	const rate = 22_050
	calls := []call{{16, 0, "0000000000123"}, {1234567, 0, "555-0100"}, {2, 0, "12345"}}
	for _, baud := range []int{512, 1200, 2400} {
		var sent []string
		for _, c := range calls {
			sent = append(sent, fmt.Sprintf("POCSAG%d: Address: %7d  Function: 0  Numeric: %s", baud, c.address, c.text))
		}
		audio := pagerAudio(pagerWords(calls...), baud, rate)
		for name, impair := range map[string]impairment{
			"fast": clocked(1.033), "slow": clocked(0.967), "mistuned": mistuned(-1.5), "after noise": afterLoudNoise,
			"low pass": lowPass(float64(baud) / 3 / rate), "high pass at 30": highPass(30.0 / rate),
			"high pass at 100": highPass(100.0 / rate), "high pass at 300": highPass(300.0 / rate),
		} {
			t.Run(fmt.Sprint(baud, "/", name), func(t *testing.T) {
				input := saved(t, "a.s16", pcm(recorded(impair(audio))))
				t.Logf("multimon-ng has %d of %d", len(sent)-len(linesMissing(multimon(t, input, baud, "numeric"), sent)), len(sent))
				wantLines(t, decodeInChunks(t, 0, "pocsag.yaml", input, "rate", strconv.Itoa(rate)), sent)
			})
		}
	}
}

// With function 0 their codeword is all zeros, which is also how silence reads.
func TestPOCSAGTellsTheLowestAddressesFromSilence(t *testing.T) {
	var calls []call
	for address := range uint32(8) {
		calls = append(calls, call{address, 0, []string{"12345", ""}[address%2]})
	}
	words := pagerWords(calls...)
	input := saved(t, "a.s16", pcm(recorded(pagerAudio(words, 1200, 22_050))))
	lines := decode(t, "pocsag.yaml", input, "rate", "22050")
	if wantLines(t, lines, multimon(t, input, 1200, "numeric")); len(lines) != len(calls) {
		t.Errorf("%d pages of %d", len(lines), len(calls))
	}
	for _, level := range []float32{-1, 0, 1} {
		audio := pagerAudio(pagerWords(call{8, 0, "12345"})[:22], 1200, 48_000)
		input := saved(t, "a.f32", slices.Concat(audio, slices.Repeat([]float32{level}, 48_000)))
		want := []string{"POCSAG1200: Address:       8  Function: 0  Numeric: 12345"}
		wantLines(t, decodeInChunks(t, 0, "pocsag.yaml", input, "rate", "48k"), want)
	}
}

func TestBurstsFollowsStepsOfTheNoise(t *testing.T) {
	const bits = "10101010101010101010101000101101110101000011000111101001"
	var sent []heardBurst
	for i := range 3 {
		start := 0.305 + 0.12*float64(i)
		sent = append(sent,
			heardBurst{start: start, length: 28, offset: 20, symbol: 500, kind: "OOK", bits: bits},
			heardBurst{start: start + 0.07, length: 5.6, symbol: 100, kind: "FSK", bits: bits})
	}
	clean := keyed(250e3, 0, sent)
	// The noise before 0.3 s, until 0.5 s, and after that.
	for _, levels := range [][3]float64{{0.01, 0.022, 0.022}, {0.005, 0.05, 0.05}, {0, 0.01, 0.01}, {0.3, 0.01, 0.01}, {0.005, 0.05, 0.005}} {
		t.Run(fmt.Sprint(levels), func(t *testing.T) {
			iq := make([]uint8, len(clean))
			for n, x := range hiss(make([]float32, len(clean)), 0, 127.5) {
				level := levels[min(max(n-50_000, 0)/100_000, 2)]
				iq[n] = uint8(max(0, min(255, float64(clean[n])+level*float64(x))))
			}
			input := saved(t, "air.cu8", iq)
			read := peer(t, "rtl_433", "-c", "0", "-R", "0", "-F", "json", "-r", input,
				"-X", "n=ook,m=OOK_PCM,s=500,l=500,r=5000", "-X", "n=fsk,m=FSK_PCM,s=100,l=100,r=1000")
			t.Logf("rtl_433 has %d of %d", len(groups(`"data" : "(a+2dd431e9)`, read)), len(sent))
			lines := decode(t, "bursts.yaml", input)
			if !slices.EqualFunc(parseBursts(t, lines), sent, func(a, b heardBurst) bool {
				return a.kind == b.kind && a.bits == b.bits && math.Abs(a.start-b.start) < 20e-6
			}) {
				t.Error(strings.Join(lines, "\n"))
			}
		})
	}
}

func TestBurstsHearsAboveACarrierThatHasJustStarted(t *testing.T) {
	iq := make([]complex64, 4*50_000)
	for n := 20_000; n < len(iq); n++ {
		iq[n] = 0.05
		if n >= 50_000 && n < 51_000 && n/100%2 == 0 {
			iq[n] = 0.8
		}
	}
	lines := decode(t, "bursts.yaml", saved(t, "air_50k.cf32", hiss(flow.Cast[float32](iq), 1, 0.002)))
	if b := parseBursts(t, lines); len(b) != 1 || b[0].bits != "101010101" {
		t.Errorf("%q", lines)
	}
}

func TestBurstsGivesAllOfALongTransmission(t *testing.T) {
	iq, phase := make([]complex64, 6*50_000), 0.0
	for n := 25_000; n < 275_000; n++ {
		phase += []float64{0.5, -0.5, -0.5}[n/50%3]
		iq[n] = complex64(cmplx.Rect(0.5, phase))
	}
	lines := decodeInChunks(t, 0, "bursts.yaml", saved(t, "air_50k.cf32", hiss(flow.Cast[float32](iq), 1, 0.01)))
	symbols := 0
	for _, b := range parseBursts(t, lines) {
		symbols += len(b.bits)
	}
	between(t, "the number of symbols", float64(symbols), 4998, 5002)
}

func TestFMGivesNoOffsetForAMistunedStation(t *testing.T) {
	iq := make([]complex64, airSeconds*384_000)
	for n := range iq {
		iq[n] = complex64(cmplx.Rect(0.5, 2*math.Pi*6e3*float64(n)/384e3))
	}
	input, wav := saved(t, "a_384k.cf32", iq), filepath.Join(t.TempDir(), "a.wav")
	for _, side := range listen(t, "fm.yaml", wav, scheduler.Options{Device: "cpu"}, "input="+input) {
		between(t, "the offset", side.level(0)/2, 0, 1e-4)
	}
}
