//go:build linux

package proxy

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"

	"google.golang.org/grpc"
	"google.golang.org/protobuf/encoding/prototext"
	"google.golang.org/protobuf/proto"

	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/flow/flowtest"
	"github.com/flowrun/flowrun/internal/block/port"
	"github.com/flowrun/flowrun/plugins/internal/pb"
	"github.com/flowrun/flowrun/plugins/internal/process"
	"github.com/flowrun/flowrun/plugins/internal/server"
	"github.com/flowrun/flowrun/plugins/internal/wire"
	"github.com/flowrun/flowrun/scheduler"
)

func TestMain(m *testing.M) {
	if os.Getenv(wire.CookieKey) != "" {
		server.Serve(&flow.Registry{})
	}
	m.Run()
}

var quiet = slog.New(slog.DiscardHandler)

func started(f *testing.F) *process.Process {
	self, _ := os.Executable()
	p, err := process.Start(self, quiet)
	if err != nil {
		f.Fatal(err)
	}
	f.Cleanup(p.Release)
	return p
}

func frame(f *testing.F, m proto.Message, text string) []byte {
	if err := prototext.Unmarshal([]byte(text), m); err != nil {
		f.Fatal(err)
	}
	data, _ := proto.Marshal(m)
	return data
}

// frugal fails a test that allocates far more than its input's size explains.
func frugal(t *testing.T, input int) {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	t.Cleanup(func() {
		if runtime.ReadMemStats(&after); after.TotalAlloc-before.TotalAlloc > uint64(16<<20+5000*input) {
			t.Errorf("%d bytes from the plugin took %d MiB", input, (after.TotalAlloc-before.TotalAlloc)>>20)
		}
	})
}

// canned gives one answer to every Resolve.
type canned struct {
	pb.PluginClient
	resolved *pb.Resolved
}

func (c canned) Resolve(context.Context, *pb.Config, ...grpc.CallOption) (*pb.Resolved, error) {
	return proto.CloneOf(c.resolved), nil
}

type anySink struct{ In flow.Input }

func (*anySink) Work(*flow.Env) error { return nil }

// FuzzDescriptions plans a graph around whatever a plugin says of its block.
func FuzzDescriptions(f *testing.F) {
	const ports = `ports {name: "in" type: "f32"} ports {name: "out" output: true} ports {name: "m" message: true} `
	const about = ports + `name: "x" params {name: "gain" type: "number" default: "1" min: "0" choices: "a" live: true} `
	const resolved = ports + `params {key: "gain" value {number: 2}} outputs {type: "f32" rate: 5 length: 9} `
	add := func(b, r string) { f.Add(frame(f, &pb.BlockType{}, about+b), frame(f, &pb.Resolved{}, resolved+r)) }
	add(`works: true flushes: true`, `shape {consume: 3 produce: 2 history: 5 pad: true cost: 1 pace: 1e6}`)
	add(`works: true`, `shape {consume: 1 produce: 1 gate: true lead: 4 variable: true}`)
	add(`works: true formula: true`, `shape {consume: 1 produce: 1} kept: 1 formula {code: "y = x * k;" args {key: "k" value {element {type: "f32" data: "abcd"}}}}`)
	add(`kernel: true`, `shape {consume: 1 produce: 1} kernel {key: "code" value {text: "kernel void k(global const float *in, global float *out) {}"}}`)
	add(`works: true`, `faults {param: "gain" message: "no" line: 3 column: 2}`)
	for _, x := range []string{"nan", "inf", "-1", "1e-300", "1e300"} { // which changing bytes seldom finds
		add(`works: true`, `shape {consume: 1 produce: 1 cost: `+x+`}`)
		add(`works: true`, `shape {consume: 1 produce: 1 pace: `+x+`}`)
		for _, field := range []string{"rate: ", "frequency: "} {
			f.Add(frame(f, &pb.BlockType{}, about+`works: true`), frame(f, &pb.Resolved{}, ports+`shape {consume: 1 produce: 1} outputs {type: "f32" `+field+x+`}`))
		}
	}
	for _, field := range []string{"consume: 1 produce: ", "produce: 1 consume: ", "consume: 1 produce: 1 history: ", "consume: 1 produce: 1 gate: true lead: "} {
		add(`works: true`, `shape {`+field+`9223372036854775807}`)
		add(`works: true`, `shape {`+field+`268435455}`)
	}
	p := started(f)
	f.Fuzz(func(t *testing.T, aboutFrame, resolvedFrame []byte) {
		frugal(t, len(aboutFrame)+len(resolvedFrame))
		file, about, resolved := &File{Path: "fuzzed", log: quiet, resolver: p}, &pb.BlockType{}, &pb.Resolved{}
		if wire.Unmarshal(aboutFrame, about) != nil || wire.Unmarshal(resolvedFrame, resolved) != nil || file.addType(about) != nil || file.Types == nil {
			return
		}
		p.PluginClient = canned{resolved: resolved}
		var registry flow.Registry
		registry.Register("x", "", file.Types[0].New)
		b, err := registry.New("x", map[string]any{"gain": "2"})
		if err != nil {
			b = file.Types[0].New()
		}
		var g flow.Graph
		g.Add("the_block", b)
		for i, p := range resolved.Ports[:min(len(resolved.Ports), 8)] {
			if name := fmt.Sprint("end", i); p.Output && !p.Message {
				g.Add(name, &anySink{})
				g.Chain("the_block."+p.Name, name)
			} else if !p.Message {
				g.Add(name, &flowtest.Source[float32]{Items: make([]float32, 10)})
				g.Chain(name, "the_block."+p.Name)
			}
		}
		plan, err := scheduler.Explain(&g, scheduler.Options{Device: "cpu", Logger: quiet})
		if err != nil && (strings.Contains(err.Error(), "runtime error") || !strings.Contains(err.Error(), "the_block")) {
			t.Fatal(err)
		} else if err != nil {
			return
		}
		if _, err := json.Marshal(plan); err != nil { // as with a NaN
			t.Error(err)
		}
		for _, e := range plan.Edges {
			if e.Chunk < 1 || e.Chunk > 1<<30 {
				t.Errorf("an edge is %+v", e)
			}
		}
	})
}

// FuzzReplies has the host read a port table and notes.
func FuzzReplies(f *testing.F) {
	f.Add(int64(5), int64(4), int64(1), uint8(3), uint64(0), frame(f, &pb.Reply{}, `counts {key: "n" value: 1}
		posts {port: 1 labels {index: 107 key: "a" value {time {seconds: 1}}} labels {key: "b" value {elements {type: "ci16" data: "abcd"}}}}
		posts {port: 3 messages {packet {type: "u8[2]" payload: "ab" labels {key: "c"} metadata {key: "d" value {list {values {at {}}}}}}}}`))
	f.Add(int64(0), int64(0), int64(0), uint8(0), uint64(0), frame(f, &pb.Reply{}, `faults {message: "no"}
		posts {port: 3 messages {custom {type_url: "x/flowrun.values.v1.Complex"}}}`))
	f.Add(int64(11), int64(-1), int64(3), uint8(7), uint64(1<<40), []byte{})
	p := started(f)
	f.Fuzz(func(t *testing.T, consumed, produced, taken int64, reported uint8, excess uint64, notes []byte) {
		frugal(t, len(notes))
		w := &worker{opened: flow.Env{Count: func(string, uint64) {}}}
		_ = w.setPorts([]*pb.Port{{Name: "a"}, {Name: "b", Output: true}, {Name: "c", Message: true}, {Name: "d", Message: true, Output: true}})
		w.states = port.Find[flow.Label](w)
		s := &session{worker: w, process: p, posted: []int{0, 0, 2, 0}, counters: map[string]bool{}}
		for i, count := range []int64{consumed, produced, taken} {
			w.states[i].Len, w.states[i].Index = 10, 100
			p.Area.Ports[i] = wire.Port{Segment: excess, Offset: excess, Size: excess, Len: excess, Count: count, Reported: uint64(reported >> i & 1)}
		}
		raw := &pb.Empty{}
		if raw.ProtoReflect().SetUnknown(notes); p.Area.PutNotes(raw) != nil {
			return
		}
		if p.Area.NotesSize += excess; s.takeCounts() != nil || s.takeNotes(wire.Done) != nil {
			return
		}
		for i, most := range []int{10, 10, 2, 0} {
			if state := w.states[i]; state.Count < 0 || state.Count > most || i != 1 && len(state.Labels) > 0 || i != 3 && len(state.Messages) > 0 {
				t.Errorf("port %d has %+v", i, *state.State)
			}
		}
		indices := []int64{100}
		for _, l := range w.states[1].Labels {
			indices = append(indices, int64(l.Index))
		}
		if !slices.IsSorted(indices) {
			t.Errorf("the labels are on the items %v", indices[1:])
		}
	})
}
