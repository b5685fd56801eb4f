package topologies_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/flowrun/flowrun/flow"
)

// direwolfAudio returns a WAV file from Dire Wolf's modulator.
func direwolfAudio(t *testing.T, baud, rate string, args ...string) string {
	path := filepath.Join(t.TempDir(), "packets.wav")
	peer(t, "gen_packets", append([]string{"-B", baud, "-r", rate, "-o", path}, args...)...)
	return path
}

func TestAX25DecodesWhatDireWolfSends(t *testing.T) {
	sent := []string{
		"N0CALL-15>APRS,WIDE1-1*,WIDE2-2:!4903.50N/07201.75W-test",
		"N0CALL>ID:<0x1b>[2J<0x0d><0x00><0xff><0xff><0x9b>~~~",
		"N0CALL>ID:again", "N0CALL>ID:again",
		"A>B-1:" + strings.Repeat("long ", 50),
	}
	script := saved(t, "packets.txt", []byte(strings.Join(sent, "\n")+"\n"))
	var want []string
	for _, line := range sent {
		want = append(want, line+"<0x0a>") // gen_packets sends each line's end too
	}
	for _, c := range [][2]string{{"300", "22050"}, {"1200", "8000"}, {"1200", "44100"}, {"9600", "44100"}, {"9600", "96000"}} {
		t.Run(c[0]+" baud at "+c[1], func(t *testing.T) {
			wantLines(t, decode(t, "ax25.yaml", direwolfAudio(t, c[0], c[1], script), "baud", c[0]), want)
		})
	}
	for _, baud := range []string{"1200", "9600"} {
		var audio []float32
		for _, x := range flow.Cast[int16](contents(t, direwolfAudio(t, baud, "48000", script))[44:]) {
			audio = append(audio, float32(x))
		}
		audio = append(hiss(audio, 1/float64(slices.Max(audio)), 0), make([]float32, 480)...)
		t.Run(baud, func(t *testing.T) { eachForm(t, "ax25.yaml", audio, 3000, want) })
	}
}

func TestAX25KeepsUpWithDireWolfInRisingNoise(t *testing.T) {
	for _, baud := range []string{"1200", "9600"} {
		input := direwolfAudio(t, baud, "48000", "-n", "50")
		theirs := len(groups(`(DECODED)\[`, peer(t, "atest", "-B", baud, input)))
		lines := decodeInChunks(t, 0, "ax25.yaml", input, "baud", baud)
		t.Logf("%s baud: %d frames of 50, and atest has %d", baud, len(lines), theirs)
		var sent []string
		for i := range 50 {
			sent = append(sent, fmt.Sprintf("WB2OSZ-15>TEST:,The quick brown fox jumps over the lazy dog!  %04d of 0050", i+1))
		}
		if extra := linesMissing(sent, lines); theirs == 0 || len(lines) < theirs || extra != nil {
			t.Errorf("too few frames, or these were not sent: %q", extra)
		}
	}
}

func TestAX25AgreesWithDireWolfOnRecordings(t *testing.T) {
	for name, baud := range map[string]string{"afsk1200_swiatowid": "1200", "fsk9600_irazu": "9600"} {
		input, expected := captured(t, "packet/"+name+".wav")
		var want []string
		for _, line := range groups(`(?m)^\[0\] (.*)$`, expected) {
			var text strings.Builder
			for _, b := range []byte(line) {
				if b > '~' {
					fmt.Fprintf(&text, "<0x%02x>", b)
				} else {
					text.WriteByte(b)
				}
			}
			want = append(want, text.String())
		}
		wantLines(t, decode(t, "ax25.yaml", input, "baud", baud), want)
	}
}
