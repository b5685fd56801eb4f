package files_test

import (
	"bytes"
	"errors"
	"os"
	"reflect"
	"testing"

	"github.com/flowrun/flowrun/blocks/arith"
	"github.com/flowrun/flowrun/blocks/files"
	"github.com/flowrun/flowrun/blocks/packet"
	"github.com/flowrun/flowrun/blocks/radio"
	"github.com/flowrun/flowrun/blocks/stream"
	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/flow/flowtest"
)

func TestADelaysSilenceAloneReplacesNoFile(t *testing.T) {
	for _, loop := range []bool{false, true} {
		path := save(t, "a.u8", []byte("earlier"))
		graph := func(source *trickle) *flow.Graph {
			g := &flow.Graph{}
			g.Add("in", source)
			g.Add("delay", &stream.Delay{Items: 3})
			g.Add("out", &files.Sink{Path: path})
			if loop {
				g.Add("sum", &arith.Add{})
				g.Chain("in", "sum.a", "delay", "sum.b")
			} else {
				g.Chain("in", "delay")
			}
			g.Chain("delay", "out")
			return g
		}
		wantError(t, launch(t, graph(&trickle{end: errors.New("unplugged")})).Wait(), "unplugged")
		running := launch(t, graph(&trickle{}))
		running.Stop()
		must(t, running.Wait())
		if got := read(t, path); string(got) != "earlier" {
			t.Errorf("loop %v: a dead source left %q", loop, got)
		}

		wantError(t, launch(t, graph(&trickle{count: 2, end: errors.New("unplugged")})).Wait(), "unplugged")
		if got := read(t, path); len(got) != 5 || !bytes.HasPrefix(got, []byte{128, 128, 128}) {
			t.Errorf("loop %v: two items gave %v", loop, got)
		}
	}
}

func TestDemodulatedAudioStatesNoRadioFrequency(t *testing.T) {
	data := save(t, "a.sigmf-data", make([]byte, 800))
	meta := data[:len(data)-len("data")] + "meta"
	must(t, os.WriteFile(string(meta), []byte(`{"global": {"core:datatype": "cf32_le", "core:sample_rate": 48000},
		"captures": [{"core:sample_start": 0, "core:frequency": 99.5e6}, {"core:sample_start": 50, "core:frequency": 1e8}],
		"annotations": [{"core:sample_start": 9, "core:label": "call",
			"core:freq_lower_edge": 99.49e6, "core:freq_upper_edge": 99.51e6}]}`), 0o666))
	for _, demod := range []flow.Block{&radio.FMDemod{}, flow.Defaults(&radio.AMDemod{}), &packet.FMAudio{}} {
		out := &flowtest.Sink[float32]{}
		_, err := run(t, 0, &files.Source{Path: meta}, demod, out)
		must(t, err)
		var notes []any
		for _, l := range out.Labels {
			if l.Key == flow.LabelFrequency && l.Value != 0.0 {
				t.Errorf("%T gives %v", demod, l)
			} else if l.Key == flow.LabelAnnotation {
				notes = append(notes, l.Value)
			}
		}
		want := []any{map[string]any{"core:label": "call"}}
		if out.Stream.Frequency != 0 || !reflect.DeepEqual(notes, want) {
			t.Errorf("%T gives a centre of %g and the annotations %v", demod, out.Stream.Frequency, notes)
		}
	}
}
