package recording

import (
	"bytes"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/flowrun/flowrun/flow"
)

func save(t testing.TB, dir, name string, content []byte) string {
	t.Helper()
	path := filepath.Join(dir, name)
	must(t, os.WriteFile(path, content, 0o666))
	return path
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func load(t testing.TB, path string, o Overrides) (*Layout, []byte) {
	t.Helper()
	l, err := Describe(path, o)
	must(t, err)
	file, err := os.ReadFile(l.Data)
	must(t, err)
	var stored []byte
	for _, s := range l.Spans {
		stored = append(stored, file[s.Offset:][:s.Size]...)
	}
	items := make([]byte, l.Items()*int64(l.Encoding.Type.Size()))
	copy(items, stored)
	l.Encoding.Decode(items)
	return l, items
}

func wantFault(t *testing.T, path string, o Overrides, words string) {
	t.Helper()
	if _, err := Describe(path, o); err == nil || !strings.Contains(err.Error(), words) {
		t.Errorf("%s: got %v, want a fault with %q", filepath.Base(path), err, words)
	}
}

// wantWarning takes "" to mean no warning at all.
func wantWarning(t *testing.T, warnings []string, words string) {
	t.Helper()
	if all := strings.Join(warnings, "\n"); !strings.Contains(all, words) || words == "" && all != "" {
		t.Errorf("warnings are %q, want %q", warnings, words)
	}
}

func counting(n int) []byte {
	b := make([]byte, n)
	for i := range b {
		b[i] = byte(i*7 + 1)
	}
	return b
}

func create(t testing.TB, path string, s flow.Stream) (*Writer, *[]string) {
	t.Helper()
	target, err := NewTarget(path, "", s)
	must(t, err)
	warnings := new([]string)
	log := slog.New(slog.NewTextHandler(lines{warnings}, nil))
	w, err := target.Open(&flow.Env{Context: t.Context(), Abandoned: t.Context(), Log: log})
	must(t, err)
	return w, warnings
}

type lines struct{ all *[]string }

func (l lines) Write(line []byte) (int, error) {
	*l.all = append(*l.all, string(line))
	return len(line), nil
}

func wantBytes(t *testing.T, got, want []byte) {
	t.Helper()
	if !bytes.Equal(got, want) {
		t.Errorf("got %d bytes %.16x, want %d bytes %.16x", len(got), got, len(want), want)
	}
}
