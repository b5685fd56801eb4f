//go:build linux

package plugins_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/flow/flowtest"
)

func loadPuppet(t *testing.T, s script) *rig {
	dir := ownFolder(t)
	text, err := json.Marshal(s)
	must(t, err)
	must(t, os.WriteFile(filepath.Join(dir, ".script"), text, 0o666))
	must(t, os.Rename(filepath.Join(dir, "own"), filepath.Join(dir, "puppet")))
	r := load(t, dir)
	r.options.Chunk, r.options.Device = 100, "cpu"
	return r
}

// around joins all four of the puppet's ports.
func around(in, puppet flow.Block, sent ...any) (*flow.Graph, *sink, *mailbox) {
	var g flow.Graph
	out, got := &sink{}, &mailbox{}
	g.Add("in", in)
	g.Add("post", &post{messages: sent})
	g.Add("v1", puppet)
	g.Add("out", out)
	g.Add("box", got)
	g.Chain("in", "v1.in")
	g.Chain("v1.out", "out")
	g.Chain("post", "v1.ask")
	g.Chain("v1.tell", "box")
	return &g, out, got
}

func TestAPluginOfVersion1IsServed(t *testing.T) {
	later := fields(1000, "a field of a later release")
	for name, s := range map[string]script{
		"plain": {},
		"later": {Spins: true, Handshake: "1|1|unix|%s|grpc||more", Type: later, Resolved: later},
	} {
		t.Run(name, func(t *testing.T) {
			r := loadPuppet(t, s)
			if got, want := flow.Params(r.block("v1", nil))[0], (flow.Param{Name: "gain", Type: "number", Default: "1", Live: true, Doc: "Linear gain."}); !reflect.DeepEqual(got, want) {
				t.Errorf("its parameter is %+v", got)
			}
			_, err := r.New("v1", values{"gain": "-1"})
			wantParts(t, err, "it must be above 0", "try 1")

			in, sent := newTap(), []any{"text", 1.5, flow.At{Index: 2, Value: []float32{3}}}
			g, out, got := around(in, r.block("v1", values{"gain": "2"}), sent...)
			running := r.start(g)
			must(t, running.Set("v1", "gain", flow.At{Index: 250, Value: 3}))
			await(t, "the messages are taken", func() bool { _, counted := running.Stats().Blocks["v1"].Counters["items"]; return counted })
			in.allow <- 1000
			close(in.allow)
			must(t, running.Wait())
			must(t, flowtest.Compare(out.Items, append(series(1000, func(i int) int { return min(3, 2+i/250) * max(0, 2*i-1) }), -1), 0))
			if counters := running.Stats().Blocks["v1"].Counters; !reflect.DeepEqual(got.messages, sent) || counters["items"] != 1000 || counters["closed"] != 1 {
				t.Errorf("it passed on %v, and counted %v", got.messages, counters)
			}

			label := flow.Label{Index: 123, Key: "note", Value: 4 + 5i}
			g, out, _ = around(&flowtest.Source[float32]{Items: upTo(300), Labels: []flow.Label{label}, Frequency: 7}, r.block("v1", nil))
			r.run(g)
			if want := []flow.Label{label, {Index: 123, Key: "seen", Value: 4 + 5i}}; !reflect.DeepEqual(out.Labels, want) || out.Stream.Frequency != 14 {
				t.Errorf("the labels are %v, on %+v", out.Labels, out.Stream)
			}
		})
	}
}

// play runs the puppet, and returns what went wrong at any stage.
func play(t *testing.T, s script) (fault string) {
	r := loadPuppet(t, s)
	b, err := r.New("v1", values{"hang_timeout": "5s"})
	if _, missing := r.Lookup("v1"); missing != nil {
		return r.logged()
	} else if err != nil {
		return `"v1" ` + err.Error() // a topology adds the name
	}
	var in flow.Block = source(1000)
	if s.Deaf {
		in, b = &endless{}, r.block("v1", values{"hang_timeout": "1s"})
	}
	g, _, _ := around(in, b)
	if _, err = r.try(g); err == nil {
		return ""
	} else if strings.Contains(err.Error(), "deadline exceeded") || strings.Contains(err.Error(), "panic") {
		t.Errorf("the host hangs or crashes: %v", err)
	}
	return err.Error()
}

func TestWhatIsWrongInAPluginIsNamed(t *testing.T) {
	labelled := func(port, index int, value frame) frame {
		return fields(2, fields(1, port, 2, fields(1, index, 2, "k", 3, value)))
	}
	var counters frame
	for i := range 1001 {
		counters = append(counters, fields(3, fields(1, fmt.Sprint(i)))...)
	}
	for want, s := range map[string]script{
		"must use a Unix socket":     {Handshake: "1|1|tcp|%s|grpc"},
		"has no name":                {Type: fields(1, " ")},
		`needs \"time travel\"`:      {Type: fields(9, "time travel", 4, fields(1, "x", 2, "f128"))},
		`needs "warp"`:               {Resolved: fields(11, "warp")},
		"its shape is impossible":    {Resolved: fields(5, fields(3, -1))},
		"over the limit":             {Resolved: fields(5, fields(3, math.MaxInt64))},
		"pace NaN":                   {Resolved: fields(5, fields(11, math.NaN()))},
		"declares 2 outputs":         {Resolved: fields(4, fields(1, "f32"))},
		"does not read its socket":   {Deaf: true, Spins: true},
		"status 77":                  {Lies: true, Spins: true, Status: 77},
		"do not fit the call area":   {Lies: true, NotesSize: 1 << 63},
		"its reply is malformed":     {Lies: true, NotesSize: 256<<20 - 65536},
		"more than 4194304 fields":   {Lies: true, Notes: bytes.Repeat(fields(2, frame{}), 1<<22+1)},
		"consumed -1 items":          {Lies: true, Spins: true, Counts: [3]int64{-1}},
		"took 1 items":               {Lies: true, Counts: [3]int64{2: 1}},
		"port number 4294967295":     {Lies: true, Notes: labelled(math.MaxUint32, 0, nil)},
		"which no stream reaches":    {Lies: true, Notes: labelled(1, -1, nil)},
		"only a later flowrun knows": {Lies: true, Notes: labelled(1, 0, fields(1000, 1))},
		"more than 1000 counters":    {Lies: true, Notes: counters},
	} {
		t.Run(want, func(t *testing.T) {
			fault := play(t, s)
			if wantParts(t, fault, want); !strings.Contains(fault, "/puppet") && !strings.Contains(fault, `"v1"`) {
				t.Errorf("neither the plugin nor the block is named: %s", fault)
			}
		})
	}
}

// FuzzPlugin takes a real process through a whole run. The targets in
// internal/proxy look at the same frames much faster.
func FuzzPlugin(f *testing.F) {
	f.Add([]byte(fields(5, fields(5, 1, 9, 1))), true, uint64(1), int64(3), int64(2), []byte(fields(2, fields(1, 1, 2, fields(1, 500, 2, "rate", 3, fields(4, 2.5))))))
	f.Add([]byte(fields(5, fields(1, 3, 2, 7, 4, 1, 10, 0.5, 11, 1e6))), false, uint64(3), int64(0), int64(0), []byte(fields(1, fields(1, "gain", 2, "no", 4, 2))))
	f.Fuzz(func(t *testing.T, resolved []byte, spins bool, status uint64, consumed, produced int64, notes []byte) {
		fault := play(t, script{Resolved: resolved, Spins: spins, Lies: true, Status: status, Counts: [3]int64{consumed, produced}, Notes: notes})
		if fault != "" && !strings.Contains(fault, "/puppet") && !strings.Contains(fault, `"v1`) {
			t.Errorf("neither the plugin nor the block is named: %s", fault)
		}
	})
}
