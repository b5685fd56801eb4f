package topologies_test

import (
	"fmt"
	"math/bits"
	"slices"
	"strconv"
	"strings"
	"testing"
)

type call struct {
	address, function uint32
	text              string
}

func pagerCodeword(data uint32) uint32 {
	rest := data << 10
	for bits.Len32(rest) > 10 {
		rest ^= 0b11101101001 << (bits.Len32(rest) - 11)
	}
	word := (data<<10 | rest) << 1
	return word | uint32(bits.OnesCount32(word)&1)
}

// pagerWords returns a transmission: the preamble, and whole batches.
func pagerWords(calls ...call) []uint32 {
	const idle = 0x7A89C197
	var words []uint32
	for _, c := range calls {
		for len(words)%16 != int(c.address%8*2) {
			words = append(words, idle)
		}
		words = append(words, pagerCodeword(c.address>>3<<2|c.function))
		width, codes := 7, []byte(c.text)
		if c.function == 0 {
			width, codes = 4, []byte(c.text+"    "[:(5-len(c.text)%5)%5])
			for i, digit := range codes {
				codes[i] = byte(strings.IndexByte("0123456789.U -", digit))
			}
		}
		data := make([]uint32, (width*len(codes)+19)/20)
		for i := range width * len(codes) {
			data[i/20] |= uint32(codes[i/width]>>(i%width)&1) << (19 - i%20)
		}
		for _, d := range data {
			words = append(words, pagerCodeword(1<<20|d))
		}
	}
	words = append(words, slices.Repeat([]uint32{idle}, 16-len(words)%16)...)
	sent := slices.Repeat([]uint32{0xAAAAAAAA}, 18)
	for batch := range slices.Chunk(words, 16) {
		sent = append(append(sent, 0x7CD215D8), batch...)
	}
	return sent
}

func pagerAudio(words []uint32, baud, rate int) []float32 {
	audio := make([]float32, 32*len(words)*rate/baud)
	for n := range audio {
		bit := n * baud / rate
		audio[n] = 1 - 2*float32(words[bit/32]>>(31-bit%32)&1)
	}
	return audio
}

// multimonPages returns multimon-ng's lines, without the padding that it shows.
func multimonPages(text string) []string {
	return groups(`(?m)^(POCSAG.*?)(?:<NUL>| )*$`, text)
}

func multimon(t *testing.T, input string, baud int, mode string) []string {
	return multimonPages(peer(t, "multimon-ng", "-q", "-t", "raw", "-a", fmt.Sprint("POCSAG", baud), "-f", mode, input))
}

func TestPOCSAGAgreesWithMultimon(t *testing.T) {
	calls := map[string][]call{
		"alpha":   {{1234567, 3, strings.Repeat("Across several batches. ", 4) + "End"}, {8, 1, ""}, {2000003, 2, "x"}},
		"numeric": {{1005, 0, "0123456789 U-5"}},
	}
	for _, baud := range []int{512, 1200, 2400} {
		for mode, calls := range calls {
			input := saved(t, "pages.s16", pcm(hiss(pagerAudio(pagerWords(calls...), baud, 22_050), 0.5, 0.02)))
			got := decode(t, "pocsag.yaml", input, "rate", "22050", "baud", strconv.Itoa(baud))
			if wantLines(t, got, multimon(t, input, baud, mode)); len(got) != len(calls) {
				t.Errorf("%d pages of %d", len(got), len(calls))
			}
		}
	}
}

func TestPOCSAGTakesEveryFormAndBaudRate(t *testing.T) {
	var audio []float32
	var want []string
	for _, baud := range []int{2400, 512, 1200} {
		audio = slices.Concat(audio, pagerAudio(pagerWords(call{77, 3, "a\x1b[2J\nb"}), baud, 48_000), hiss(make([]float32, 20_000), 0, 1))
		want = append(want, fmt.Sprintf("POCSAG%d: Address:      77  Function: 3  Alpha:   a<0x1b>[2J<0x0a>b", baud))
	}
	eachForm(t, "pocsag.yaml", audio, 4500, want)
}

func TestPOCSAGMendsTwoBitsAndMarksThree(t *testing.T) {
	words := pagerWords(call{8, 3, "mended, then lost"}, call{15, 3, "next"})
	for i := 18; i < len(words); i++ {
		words[i] ^= 1<<(i%32) | 1<<((7*i+3)%32)
	}
	receive := func() []string {
		return decode(t, "pocsag.yaml", saved(t, "pages.f32", pagerAudio(words, 1200, 48_000)), "rate", "48k")
	}
	const first, second = "POCSAG1200: Address:       8  Function: 3  Alpha:   mended, ", "POCSAG1200: Address:      15  Function: 3  Alpha:   next"
	wantLines(t, receive(), []string{first + "then lost", second})
	words[23] ^= 1
	wantLines(t, receive(), []string{first + " <damaged>", second})
}

// Each transmission stops inside a batch, where a decoder goes on into the noise.
func TestPOCSAGKeepsUpWithMultimonInNoise(t *testing.T) {
	var audio []float32
	var sent []string
	for i := range uint32(40) {
		words := pagerWords(call{8 * (1000 + i), 3, "Test in noise."})[:26]
		audio = slices.Concat(audio, pagerAudio(words, 2400, 22_050), make([]float32, 6000))
		sent = append(sent, fmt.Sprintf("POCSAG2400: Address: %7d  Function: 3  Alpha:   Test in noise.", 8*(1000+i)))
	}
	for _, noise := range []float64{0.05, 0.1, 0.2} {
		input := saved(t, "pages.s16", pcm(hiss(audio, 0.2, noise)))
		lines, others := decodeInChunks(t, 0, "pocsag.yaml", input, "rate", "22050"), multimon(t, input, 2400, "alpha")
		ours, theirs := len(sent)-len(linesMissing(lines, sent)), len(sent)-len(linesMissing(others, sent))
		t.Logf("noise %g: %d right of %d lines, and multimon-ng has %d of %d", noise, ours, len(lines), theirs, len(others))
		if ours < max(theirs, 36) || len(lines) > len(sent) {
			t.Errorf("lines that were not sent: %q", linesMissing(sent, lines))
		}
	}
}

func TestPOCSAGAgreesWithMultimonOnARecording(t *testing.T) {
	input, expected := captured(t, "pager/pocsag1200.wav")
	// Its second line is no page: it mends that address out of the noise after the
	// last batch, with no sync word before it, and gives it only when it may flip two bits.
	want := multimonPages(expected)[:1]
	stricter := peer(t, "multimon-ng", "-q", "-t", "raw", "-a", "POCSAG1200", "-f", "alpha", "-b", "1", saved(t, "pager.s16", contents(t, input)[44:]))
	wantLines(t, multimonPages(stricter), want)
	wantLines(t, decode(t, "pocsag.yaml", input, "baud", "1200"), want)
}
