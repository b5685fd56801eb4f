package radio_test

import (
	"strings"
	"testing"

	"github.com/flowrun/flowrun/flow"
)

func setUp(t *testing.T, name string, v values, in flow.Stream) (flow.Setup, error) {
	block := maker(t, name, v)()
	s := flow.Setup{In: []flow.Stream{in}, Out: []flow.Stream{in}, Shape: flow.Shape{Consume: 1, Produce: 1}}
	err := block.(interface{ Setup(*flow.Setup) error }).Setup(&s)
	return s, err
}

func TestMixerMovesTheCentre(t *testing.T) {
	s, err := setUp(t, "mixer", values{"frequency": "-1M"}, flow.Stream{Type: flow.CF32, Rate: 8e6, Frequency: 100e6})
	if err != nil || s.Out[0].Frequency != 101e6 {
		t.Errorf("the centre is %g (%v), want 101 MHz", s.Out[0].Frequency, err)
	}
}

func TestRefusals(t *testing.T) {
	iq, unknown, bits := flow.Stream{Type: flow.CF32, Rate: 8000}, flow.Stream{Type: flow.CF32}, flow.Stream{Type: flow.U8}
	for _, c := range []struct {
		name string
		v    values
		in   flow.Stream
		want string
	}{
		{"mixer", values{"frequency": 1}, unknown, "--set rate=2.4M"},
		{"mixer", values{"frequency": 1}, flow.Stream{Type: flow.CU8}, "{type: convert, to: cf32}"},
		{"mixer", values{"frequency": 1}, flow.Stream{Type: flow.CF32.Vector(4)}, "select_channel"},
		{"fm_demod", values{"gain": 1, "deviation": 1}, iq, "keep one"},
		{"fm_demod", values{"deviation": 1}, unknown, "deviation needs the stream's rate"},
		{"agc", nil, unknown, "attack needs the stream's rate"},
		{"squelch", values{"threshold": 0}, flow.Stream{Type: flow.I16, Rate: 1}, "to: f32"},
		{"ssb_demod", values{"high": "4k"}, iq, "does not fit a rate of 8000"},
		{"ssb_demod", nil, flow.Stream{Type: flow.CF32, Rate: 1e9}, "resample to an audio rate"},
		{"pll", values{"range": 5}, unknown, "range needs"},
		{"pll", values{"frequency": "100M"}, iq, "within ±4000 Hz"},
		{"costas", values{"bandwidth": "3k"}, iq, "at most 2000 Hz"},
		{"symbol_sync", values{"baud": 4800}, iq, "{type: resample, rate: 19200}"},
		{"slicer", values{"modulation": "qpsk"}, flow.Stream{Type: flow.F32}, "pam4"},
		{"sync_word", values{"word": "7E"}, bits, "0x7E"},
		{"sync_word", values{"word": "0x" + strings.Repeat("0", 17)}, bits, "68 bits"},
		{"sync_word", values{"word": "0x7E", "errors": 4, "inverted": true}, bits, "at most 3"},
		{"channel_model", values{"delay": 1e9}, iq, "over the limit"},
	} {
		if _, err := setUp(t, c.name, c.v, c.in); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s %v: got %v, want %q", c.name, c.v, err, c.want)
		}
	}
}
