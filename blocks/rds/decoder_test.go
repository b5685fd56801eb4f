package rds_test

import (
	"flag"
	"log/slog"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/flowrun/flowrun/blocks/rds"
	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/flow/flowtest"
	"github.com/flowrun/flowrun/scheduler"
)

var sweep = flag.Int("sweep", 1, "how many times longer the trials in noise are")

type group [4]uint16

// silence stands for a group that is lost.
var silence group

func pair(s string) uint16 { return uint16(s[0])<<8 | uint16(s[1]) }

func name(s string) (groups []group) {
	for i := range 4 {
		groups = append(groups, group{0x1234, uint16(i), 0xE0CD, pair(s[2*i:])})
	}
	return groups
}

func text(s string, flag uint16) (groups []group) {
	for i := range len(s) / 4 {
		groups = append(groups, group{0x1234, 0x2000 | flag<<4 | uint16(i), pair(s[4*i:]), pair(s[4*i+2:])})
	}
	return groups
}

func textB(s string) (groups []group) {
	for i := range len(s) / 2 {
		groups = append(groups, group{0x1234, 0x2800 | uint16(i), 0x1234, pair(s[2*i:])})
	}
	return groups
}

// stutter sends each group several times before the next.
func stutter(groups []group, times int) (sent []group) {
	for _, g := range groups {
		sent = append(sent, slices.Repeat([]group{g}, times)...)
	}
	return sent
}

// bitsOf sends groups after a few that hold only the time.
func bitsOf(groups []group) (bits []uint8) {
	for _, g := range append(slices.Repeat([]group{{groups[0][0], 0x4001, 0xD3A5, 0x1740}}, 3), groups...) {
		offsets := [4]uint32{0x0FC, 0x198, []uint32{0x168, 0x350}[g[1]>>11&1], 0x1B4}
		if g == silence {
			clear(offsets[:])
		}
		for i, data := range g {
			check := uint32(data) << 10
			for bit := 25; bit >= 10; bit-- {
				check ^= check >> bit & 1 * 0x5B9 << (bit - 10)
			}
			for bit, word := 25, uint32(data)<<10|check^offsets[i]; bit >= 0; bit-- {
				bits = append(bits, uint8(word>>bit&1))
			}
		}
	}
	return bits
}

// receive sends groups as square biphase, 5 Hz off. noise gives its RMS value at each sample.
func receive(t *testing.T, groups []group, noise func(n int) float64) []string {
	const perBit = 8
	random := rand.New(rand.NewPCG(57, uint64(len(groups))))
	var signal []complex64
	level := 1.0
	for _, bit := range bitsOf(groups) {
		level *= 1 - 2*float64(bit)
		for k := range perBit {
			n := len(signal)
			x := cmplx.Rect(math.Copysign(1, 3.5-float64(k))*level, 2*math.Pi*5*float64(n)/(perBit*1187.5))
			signal = append(signal, complex64(x+complex(noise(n)*random.NormFloat64(), noise(n)*random.NormFloat64())))
		}
	}
	return linesOf(t, &flowtest.Source[complex64]{Items: signal, Rate: perBit * 1187.5}, &rds.Decoder{})
}

func linesOf(t *testing.T, source, decoder flow.Block) []string {
	var g flow.Graph
	lines := &flowtest.Sink[uint8]{}
	g.Chain(g.Add("in", source).Name, g.Add("rds", decoder).Name, g.Add("out", lines).Name)
	if _, err := scheduler.Run(t.Context(), &g, scheduler.Options{Device: "cpu", Logger: slog.New(slog.DiscardHandler)}); err != nil {
		t.Fatal(err)
	}
	return strings.FieldsFunc(strings.ReplaceAll(string(lines.Items), "1234 ", ""), func(r rune) bool { return r == '\n' })
}

func TestNamesAndTexts(t *testing.T) {
	other := name("OTHER FM")
	for i := range other {
		other[i][0] = 0xC0DE
	}
	long, unheard := text("A text that has no end mark!", 0), slices.Repeat([]group{silence}, 4)
	jazz := text("Jazz", 0)
	often := func(groups ...[]group) []group { return slices.Repeat(slices.Concat(groups...), 20) }
	for title, c := range map[string]struct {
		groups []group
		want   string
	}{
		"each once":         {slices.Concat(name("RADIO 1 "), text("Hello, world\r   ", 0), name("RADIO 1 ")), "name: RADIO 1|text: Hello, world"},
		"the character set": {text("K\x97ln \xa95 \xab\x24\x1b[2J\n\xfe\x80\r  ", 0), "text: Köln €5 $¤ [2J ŧá"},
		"a new flag":        {slices.Concat(text("The first one\r  ", 0)[1:], text("Then a second\r  ", 1)), "text: Then a second"},
		"no new flag":       {slices.Concat(text("The first one\r  ", 0), text("The other two\r  ", 0), text("The other two\r  ", 0)), "text: The first one|text: The other two"},
		"version B":         {textB("Short text\r "), "text: Short text"},
		"no end mark":       {slices.Repeat(text("Twelve chars", 0), 3), "text: Twelve chars"},
		"64 characters":     {text(strings.Repeat("0123456789abcdef", 4), 1), "text: " + strings.Repeat("0123456789abcdef", 4)},
		"a scrolling name":  {slices.Concat(name("AAAAAAAA")[2:], name("NOW ON  "), name("NOW ON  "), name("THE AIR ")), "name: NOW ON|name: THE AIR"},
		"a text restarted":  {slices.Concat(long, long[:4], long, long[:4], long), "text: A text that has no end mark!"},
		"a text shortened":  {slices.Concat(long, long, long[:4], long[:4], long[:1]), "text: A text that has no end mark!|text: A text that has"},
		"a change unheard":  {slices.Concat(name("NOW ON  ")[:2], unheard, name("THE AIR ")[2:], name("THE AIR ")), "name: THE AIR"},
		"four characters":   {slices.Repeat(slices.Concat(jazz, name("RADIO 1 ")), 9), "name: RADIO 1|text: Jazz"},
		"four, changed":     {slices.Concat(often(jazz), often(text("Jam!", 0)), often(text("News", 1))), "text: Jazz|text: Jam!|text: News"},
		"four and two in B": {slices.Concat(often(textB("Jazz")), often(textB("Ja"))), "text: Jazz|text: Ja"},
		"shortened to four": {slices.Concat(long, long, often(long[:1])), "text: A text that has no end mark!|text: A te"},
		"each group again":  {often(stutter(long, 4)), "text: A text that has no end mark!"},
		"each again in B":   {often(stutter(textB("Jazz"), 4)), "text: Jazz"},
		"the rest unheard":  {often(long[:1], unheard[:1]), ""},
		"another station":   {slices.Concat(name("RADIO 1 "), other), "name: RADIO 1|C0DE name: OTHER FM"},
	} {
		if got := strings.Join(receive(t, c.groups, func(int) float64 { return 0.1 }), "|"); got != c.want {
			t.Errorf("%s: got %q, want %q", title, got, c.want)
		}
		if got := strings.Join(linesOf(t, &flowtest.Source[uint8]{Items: bitsOf(c.groups)}, &rds.Bits{}), "|"); got != c.want {
			t.Errorf("%s, from bits: got %q, want %q", title, got, c.want)
		}
	}
}

func TestNoiseNeverGivesAWrongCharacter(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var groups []group
	sent := map[string]bool{}
	for song := range 3 * *sweep {
		var letters [40]byte
		for i := range letters {
			letters[i] = 'A' + byte(random.IntN(26))
		}
		n, s := string(letters[:8]), string(letters[8:])
		sent["name: "+n], sent["text: "+s] = true, true
		groups = append(groups, slices.Repeat(slices.Concat(name(n), text(s+"\r   ", uint16(song%2))), 10)...)
	}
	steady := func(ebn0 float64) func(int) float64 {
		level := 2 * math.Pow(10, -ebn0/20)
		return func(int) float64 { return level }
	}
	for title, c := range map[string]struct {
		noise func(int) float64
		least float64 // the share of lines
	}{
		"6 dB": {steady(6), 1}, "4 dB": {steady(4), 0.9}, "2 dB": {steady(2), 0}, "0 dB": {steady(0), 0}, "noise": {steady(-30), 0},
		"clicks": {func(n int) float64 { return 0.3 + 20*float64(min(1, n%701/696)) }, 0.9},
		"fades":  {func(n int) float64 { return 0.3 / (0.05 + math.Abs(math.Sin(float64(n)/900))) }, 0.9},
	} {
		got := receive(t, groups, c.noise)
		t.Logf("%s: %d of %d lines", title, len(got), len(sent))
		wrong := slices.DeleteFunc(slices.Clone(got), func(line string) bool { return sent[line] })
		if len(wrong) > 0 || float64(len(got)) < c.least*float64(len(sent)) {
			t.Errorf("%s: %d lines, and these are wrong: %q", title, len(got), wrong)
		}
	}
}
