package files

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/internal/sampleio/recording"
)

const testChunk = 4 << 20

// repeating returns a reader that goes round a file of size bytes.
func repeating(t testing.TB, size int) *regularReader {
	path := filepath.Join(t.TempDir(), "a.cu8")
	if err := os.WriteFile(path, make([]byte, size), 0o666); err != nil {
		t.Fatal(err)
	}
	source := &Source{Path: flow.Path(path), Repeat: true}
	if err := source.Setup(&flow.Setup{Out: make([]flow.Stream, 1)}); err != nil {
		t.Fatal(err)
	}
	if err := source.Open(&flow.Env{}); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { source.Close() })
	return source.reader.(*regularReader)
}

func TestNothingIsAllocatedPerChunk(t *testing.T) {
	room := make([]byte, 1<<20)
	check := func(name string, step func() error) {
		if n := testing.AllocsPerRun(10, func() {
			if err := step(); err != nil {
				t.Fatal(err)
			}
		}); n != 0 {
			t.Errorf("%s allocates %v times a chunk", name, n)
		}
	}
	r := repeating(t, largestLoop+2)
	check("reading", func() error { _, err := r.read(nil, room); return err })
	for _, name := range []string{"a.cu8", "a.wav", "a.sigmf-data", "a.sigmf"} {
		target, _ := recording.NewTarget(filepath.Join(t.TempDir(), name), "", flow.Stream{Type: flow.CU8, Rate: 1})
		w, err := target.Open(&flow.Env{Context: t.Context(), Abandoned: t.Context()})
		if err != nil {
			t.Fatal(err)
		}
		check(name, func() error { return w.Write(room[:1000]) })
		w.Close()
	}
}

func TestASmallRepeatedFileIsReadOnce(t *testing.T) {
	r := repeating(t, 6)
	if err := os.Truncate(r.file.Name(), 0); err != nil {
		t.Fatal(err)
	}
	if n, err := r.read(nil, make([]byte, 1<<20)); n != 1<<19 || err != nil {
		t.Errorf("got %d items and %v", n, err)
	}
}

// BenchmarkRead compares the source with one thread's plain reads of the same cached file.
func BenchmarkRead(b *testing.B) {
	const size = 64 * testChunk
	large, small, room := repeating(b, size), repeating(b, 1000), make([]byte, testChunk)
	measure := func(name string, step func(i int64) (int, error)) {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(testChunk)
			for i := int64(0); b.Loop(); i++ {
				if _, err := step(i); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
	measure("one_thread", func(i int64) (int, error) { return large.file.ReadAt(room, i*testChunk%size) })
	measure("file_source", func(int64) (int, error) { return large.read(nil, room) })
	measure("small_repeated", func(int64) (int, error) { return small.read(nil, room) })
}
