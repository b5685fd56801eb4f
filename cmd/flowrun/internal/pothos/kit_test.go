package pothos

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/flowrun/flowrun/blocks"
	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/flow/flowtest"
	"github.com/flowrun/flowrun/scheduler"
	"github.com/flowrun/flowrun/topologies"
)

var options = topologies.Options{Registry: blocks.Registry()}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantParts(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in:\n%s", part, text)
		}
	}
}

func save(t *testing.T, dir, name string, data any) {
	t.Helper()
	text, err := binary.Append(nil, binary.LittleEndian, data)
	must(t, err)
	must(t, os.WriteFile(filepath.Join(dir, name), text, 0o666))
}

func load(dir, text string, vars map[string]string) (*flow.Graph, error) {
	imported, err := Import(filepath.Join(dir, "t.json"), []byte(text), vars)
	if err != nil {
		return nil, err
	}
	return imported.Graph(options)
}

// run runs a file in small chunks, and returns what it writes to out.bin.
func run[O flow.Element](t *testing.T, dir, text string, vars map[string]string) []O {
	t.Helper()
	graph, err := load(dir, text, vars)
	must(t, err)
	_, err = scheduler.Run(t.Context(), graph, scheduler.Options{Device: "cpu", Chunk: 97, Logger: slog.New(slog.DiscardHandler)})
	must(t, err)
	data, err := os.ReadFile(filepath.Join(dir, "out.bin"))
	must(t, err)
	out := make([]O, len(data)/flow.TypeOf[O]().Size())
	must(t, binary.Read(bytes.NewReader(data), binary.LittleEndian, out))
	return out
}

const fileSink = `{"id": "out", "path": "/blocks/binary_file_sink", "calls": [["setFilePath", "\"out.bin\""]]}`

func fileSource(id, dtype string) string {
	return fmt.Sprintf(`{"id": %q, "path": "/blocks/binary_file_source", "args": [%q], "calls": [["setFilePath", "%[1]s.bin"]]}`, id, dtype)
}

func topology(blockList []string, connections string) string {
	return "{\"blocks\": [\n" + strings.Join(blockList, ",\n") + "],\n\"connections\": [" + connections + "]}"
}

// around puts a block, whose id is x, between two files. It is on line 3.
func around(dtype, block string) string {
	return topology([]string{fileSource("in", dtype), `{"id": "x", ` + block + `}`, fileSink}, `["in", 0, "x", "0"], ["x", 0, "out", 0]`)
}

func through[I, O flow.Element](t *testing.T, dtype, block string, in []I) []O {
	t.Helper()
	dir := t.TempDir()
	save(t, dir, "in.bin", in)
	return run[O](t, dir, around(dtype, block), nil)
}

// same compares with a reference in 64-bit floats.
func same[T float32 | complex64](t *testing.T, got []T, want []complex128) {
	t.Helper()
	must(t, flowtest.Compare(widen(got), want, 1e-5))
}

func widen[T float32 | complex64](items []T) []complex128 {
	wide := make([]complex128, len(items))
	for i, item := range items {
		switch x := any(item).(type) {
		case float32:
			wide[i] = complex(float64(x), 0)
		case complex64:
			wide[i] = complex128(x)
		}
	}
	return wide
}

func series(n int, f func(i int) complex128) []complex128 {
	items := make([]complex128, n)
	for i := range items {
		items[i] = f(i)
	}
	return items
}

// pothosFIR is the filter by its definition: zeros are stuffed, nothing comes
// until every tap has an item, and the last of each run of down is kept.
func pothosFIR(x, h []complex128, up, down int) (y []complex128) {
	history := (len(h)+up-1)/up - 1
	for n := history*up + down - 1; n < len(x)*up; n += down {
		var sum complex128
		for j, tap := range h {
			if (n-j)%up == 0 {
				sum += tap * x[(n-j)/up]
			}
		}
		y = append(y, sum)
	}
	return y
}
