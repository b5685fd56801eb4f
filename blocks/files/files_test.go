package files_test

import (
	"bytes"
	"log/slog"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"go.uber.org/goleak"

	"github.com/flowrun/flowrun/blocks/files"
	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/flow/flowtest"
	"github.com/flowrun/flowrun/scheduler"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func save(t testing.TB, name string, content []byte) flow.Path {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	must(t, os.WriteFile(path, content, 0o666))
	return flow.Path(path)
}

func read(t testing.TB, path flow.Path) []byte {
	t.Helper()
	content, err := os.ReadFile(string(path))
	must(t, err)
	return content
}

func chain(blocks ...flow.Block) *flow.Graph {
	var g flow.Graph
	names := []string{"a", "b", "c"}[:len(blocks)]
	for i, block := range blocks {
		g.Add(names[i], block)
	}
	g.Chain(names...)
	return &g
}

// run returns the warnings of a chain of blocks.
func run(t testing.TB, chunk int, blocks ...flow.Block) (string, error) {
	var log bytes.Buffer
	logger := slog.New(slog.NewTextHandler(&log, &slog.HandlerOptions{Level: slog.LevelWarn}))
	_, err := scheduler.Run(t.Context(), chain(blocks...), scheduler.Options{Device: "cpu", Chunk: chunk, Logger: logger})
	return log.String(), err
}

func wantError(t *testing.T, err error, words ...string) {
	t.Helper()
	for _, w := range words {
		if err == nil || !strings.Contains(err.Error(), w) {
			t.Errorf("got %v, want an error with %q", err, w)
		}
	}
}

func TestSourceGivesTheFile(t *testing.T) {
	for _, n := range []int{1, 4099} {
		items := flowtest.Noise[[2]int16](n, 1)
		path := save(t, "a.cs16", flow.Cast[byte](items))
		flowtest.Check(t, flowtest.Case[uint8, [2]int16]{New: func() flow.Block { return &files.Source{Path: path} }, Want: [][][2]int16{items}})
	}
}

func TestCopyIsExactAtAnyChunk(t *testing.T) {
	content := flowtest.Noise[byte](6_000_002, 2)
	in, out := save(t, "in.cu8", content), save(t, "out.cu8", make([]byte, 7_000_000))
	for _, chunk := range []int{0, 4099, 1_000_003} {
		log, err := run(t, chunk, &files.Source{Path: in}, &files.Sink{Path: out})
		if err != nil || log != "" || !bytes.Equal(read(t, out), content) {
			t.Errorf("chunk %d: the copy differs; %v %s", chunk, err, log)
		}
	}
}

func TestLeftoverBytes(t *testing.T) {
	sink := &flowtest.Sink[float32]{}
	log, err := run(t, 0, &files.Source{Path: save(t, "a.f32", make([]byte, 37_075))}, sink)
	if err != nil || len(sink.Items) != 9268 || sink.Stream.Length != 9268 || !strings.Contains(log, "3 bytes") {
		t.Errorf("%d items of %d, error %v, log %q", len(sink.Items), sink.Stream.Length, err, log)
	}
}

func TestRepeat(t *testing.T) {
	for _, c := range []struct{ items, passes int }{{3, 20_000}, {1_100_001, 2}} { // kept in memory, and not
		items := flowtest.Noise[uint32](c.items, 3)
		path := save(t, "a.u32", append(slices.Clone(flow.Cast[byte](items)), 9))
		want := append(slices.Repeat(items, c.passes), items[0])
		got := flowtest.Run(t, flowtest.Case[uint8, uint32]{
			New: func() flow.Block { return &files.Source{Path: path, Repeat: true} }, Want: [][]uint32{want},
		}, scheduler.Options{Device: "cpu", Chunk: 300_007}, 0)[0]
		if !slices.Equal(got.Items, want) {
			t.Errorf("%d items repeat wrongly", c.items)
		}
	}
	_, err := run(t, 0, &files.Source{Path: save(t, "empty.u8", nil), Repeat: true}, &flowtest.Sink[uint8]{})
	wantError(t, err, "empty.u8 gave no items")
}

func TestRepeatRetunesAtEachPass(t *testing.T) {
	meta := save(t, "a.sigmf-meta", []byte(`{"global": {"core:datatype": "ru8"},
		"captures": [{"core:sample_start": 0, "core:frequency": 1}, {"core:sample_start": 2, "core:frequency": 2}]}`))
	must(t, os.WriteFile(strings.TrimSuffix(string(meta), "meta")+"data", []byte("abc"), 0o666))
	for _, chunk := range []int{1, 100} {
		got := flowtest.Run(t, flowtest.Case[uint8, uint8]{
			New: func() flow.Block { return &files.Source{Path: meta, Repeat: true} }, Want: [][]byte{make([]byte, 7)},
		}, scheduler.Options{Device: "cpu", Chunk: chunk}, 0)[0].Labels
		want := []flow.Label{{Index: 2, Key: "frequency", Value: 2.0}, {Index: 3, Key: "frequency", Value: 1.0}, {Index: 5, Key: "frequency", Value: 2.0}, {Index: 6, Key: "frequency", Value: 1.0}}
		if len(got) < 4 || !reflect.DeepEqual(got[:4], want) {
			t.Errorf("chunk %d: labels are %v", chunk, got)
		}
	}
}

// hook is a sink that calls a function when it is given items.
type hook struct {
	In   flow.Input
	call func(items []byte) error
}

func (h *hook) Work(*flow.Env) error { return h.call(h.In.Bytes()) }

func TestAFileThatShrinks(t *testing.T) {
	path := save(t, "a.u8", make([]byte, 1<<22))
	_, err := run(t, 16, &files.Source{Path: path}, &hook{call: func([]byte) error { return os.Truncate(string(path), 0) }})
	wantError(t, err, string(path), "became shorter")
}

func TestFaultsComeBeforeAnyFileIsTouched(t *testing.T) {
	in := save(t, "in.cu8", []byte("data"))
	dir := flow.Path(filepath.Dir(string(in)))
	for words, paths := range map[string][2]flow.Path{
		`did you mean "in.cu8"`: {dir + "/im.cu8", dir + "/out.cu8"},
		"would overwrite":       {in, dir + "/./in.cu8"},
		"no folder":             {in, dir + "/none/out.cu8"},
		"needs a sample rate":   {in, dir + "/out.wav"},
	} {
		_, err := run(t, 0, &files.Source{Path: paths[0]}, &files.Sink{Path: paths[1]})
		wantError(t, err, words)
	}
	if entries, _ := os.ReadDir(string(dir)); len(entries) != 1 || string(read(t, in)) != "data" {
		t.Errorf("the folder now has %v", entries)
	}

	_, err := run(t, 0, &files.Source{Path: in}, &files.Sink{Path: dir + "/a.sigmf-meta"})
	must(t, err)
	_, err = run(t, 0, &files.Source{Path: dir + "/a.sigmf-meta"}, &files.Sink{Path: dir + "/a.sigmf-data"})
	wantError(t, err, "would overwrite")
}

func TestPrint(t *testing.T) {
	two := 2
	for want, c := range map[string]struct {
		source flow.Block
		print  files.Print
	}{
		"0.1\n-2.5e+10\n":         {&flowtest.Source[float32]{Items: []float32{0.1, -2.5e10}}, files.Print{}},
		"re im\n1.00\t-0.33\n":    {&flowtest.Source[complex128]{Items: []complex128{1 - 1i/3}}, files.Print{Header: "re im", Decimals: &two}},
		"-32768\t1\t2\n3\t4\t5\n": {&flowtest.Source[int16]{Items: []int16{-32768, 1, 2, 3, 4, 5}, Frame: 3}, files.Print{}},
		"18446744073709551615\n":  {&flowtest.Source[uint64]{Items: []uint64{1<<64 - 1}}, files.Print{}},
		"255\t0\n":                {&flowtest.Source[[2]uint8]{Items: [][2]uint8{{255, 0}}}, files.Print{}},
	} {
		c.print.Path = save(t, "out.txt", nil)
		_, err := run(t, 1, c.source, &c.print)
		if got := string(read(t, c.print.Path)); err != nil || got != want {
			t.Errorf("got %q and %v, want %q", got, err, want)
		}
	}
}

// tuner stands for a mixer by -1 MHz and a decimator by 8.
type tuner struct {
	In  flow.In[uint8]
	Out flow.Out[uint8]
}

func (*tuner) Setup(s *flow.Setup) error {
	s.Consume, s.Out[0].Frequency = 8, s.In[0].Frequency+1e6
	return nil
}

func (t *tuner) Work(*flow.Env) error {
	clear(t.Out.Items())
	return nil
}

func TestSigMFStatesTheStreamAsItReachesTheSink(t *testing.T) {
	in, out := save(t, "a.sigmf-meta", []byte(`{"global": {"core:datatype": "ru8", "core:sample_rate": 8e6},
		"captures": [{"core:sample_start": 0, "core:frequency": 100e6}],
		"annotations": [{"core:sample_start": 80, "core:sample_count": 400}]}`)), save(t, "b.sigmf", nil)
	must(t, os.WriteFile(strings.TrimSuffix(string(in), "meta")+"data", make([]byte, 800), 0o666))
	_, err := run(t, 13, &files.Source{Path: in}, &tuner{}, &files.Sink{Path: out})
	must(t, err)
	got := &everything{}
	_, err = run(t, 0, &files.Source{Path: out}, got)
	if err != nil || got.stream != (flow.Stream{Type: flow.U8, Rate: 1e6, Frequency: 101e6, Length: 100}) || !slices.Equal(got.annotations, []string{"(10, 50)"}) {
		t.Errorf("got %+v with %v, and %v", got.stream, got.annotations, err)
	}
}
