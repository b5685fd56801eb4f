package files_test

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/flowrun/flowrun/blocks/files"
	"github.com/flowrun/flowrun/flow"
)

// everything is a sink for any item type.
type everything struct {
	In          flow.Input
	stream      flow.Stream
	bytes       []byte
	annotations []string
}

func (e *everything) Setup(s *flow.Setup) error { e.stream = s.In[0]; return nil }

func (e *everything) Work(*flow.Env) error {
	e.bytes = append(e.bytes, e.In.Bytes()...)
	for _, l := range e.In.Labels() {
		if l.Key == flow.LabelAnnotation {
			e.annotations = append(e.annotations, fmt.Sprintf("(%d, %.0f)", l.Index, l.Value.(map[string]any)["core:sample_count"]))
		}
	}
	return nil
}

func scale[T uint8 | int16 | int32 | float32 | float64](b []byte, zero, full float64) (floats []float32) {
	for _, x := range flow.Cast[T](b) {
		floats = append(floats, float32((float64(x)-zero)/full))
	}
	return floats
}

// facts words the stream as the .expected.txt files do.
func (e *everything) facts() map[string]string {
	var floats []float32
	switch e.stream.Type.Part() {
	case flow.U8:
		floats = scale[uint8](e.bytes, 128, 128)
	case flow.I16:
		floats = scale[int16](e.bytes, 0, 1<<15)
	case flow.I32:
		floats = scale[int32](e.bytes, 0, 1<<31)
	case flow.F32:
		floats = scale[float32](e.bytes, 0, 1)
	case flow.F64:
		floats = scale[float64](e.bytes, 0, 1)
	}
	raw, _ := binary.Append(nil, binary.LittleEndian, floats)
	return map[string]string{
		`rate (\d+)`:                          fmt.Sprintf("%.0f", e.stream.Rate),
		`channels (\d+)`:                      fmt.Sprint(e.stream.Type.Len()),
		`(?:frames|samples) (\d+)`:            fmt.Sprint(e.stream.Length),
		`sha256_interleaved_float32_le (\w+)`: fmt.Sprintf("%x", sha256.Sum256(raw)),
		`(?:count\) \[(.*)\]|\z)`:             strings.Join(e.annotations, ", "),
	}
}

// Each recording is read, written in each format that holds it, and read again.
func TestRecordingsMatchOtherReaders(t *testing.T) {
	const captures = "../../../shared/captures"
	wavs, _ := filepath.Glob(captures + "/wav/*.wav")
	pairs, _ := filepath.Glob(captures + "/sigmf/*.sigmf-data")
	if len(wavs) == 0 {
		t.Skip("no recordings in " + captures)
	}
	for _, path := range append(wavs, pairs...) {
		t.Run(filepath.Base(path), func(t *testing.T) {
			expected := string(read(t, flow.Path(strings.TrimSuffix(path, filepath.Ext(path))+".expected.txt")))
			copies := []string{"a.sigmf", "a.sigmf-meta"}
			if filepath.Ext(path) == ".wav" {
				copies = append(copies, "a.wav")
			}
			paths := []flow.Path{flow.Path(path)}
			for _, name := range copies {
				paths = append(paths, save(t, name, nil))
				_, err := run(t, 4099, &files.Source{Path: paths[0]}, &files.Sink{Path: paths[len(paths)-1]})
				must(t, err)
			}
			for _, p := range paths {
				got := &everything{}
				if log, err := run(t, 1001, &files.Source{Path: p}, got); err != nil || log != "" {
					t.Fatal(err, log)
				}
				for pattern, value := range got.facts() {
					if want := regexp.MustCompile(pattern).FindStringSubmatch(expected)[1]; value != want {
						t.Errorf("%s: %s is %s, want %s", p, pattern, value, want)
					}
				}
			}
		})
	}
}

func TestSDRangelMetadata(t *testing.T) {
	found, _ := filepath.Glob("../../../shared/captures/sigmf/sdrangel_*.sigmf-meta")
	if len(found) == 0 {
		t.Skip("no SDRangel metadata in ../shared/captures")
	}
	meta := save(t, "a.sigmf-meta", read(t, flow.Path(found[0])))
	_, err := run(t, 0, &files.Source{Path: save(t, "a.cs32", make([]byte, 80))}, &files.Sink{Path: meta[:len(meta)-4] + "data", Container: "raw"})
	must(t, err)
	got := &everything{}
	_, err = run(t, 0, &files.Source{Path: meta}, got)
	if want := (flow.Stream{Type: flow.CI32, Rate: 3.84e6, Frequency: 772.855e6, Length: 10}); err != nil || got.stream != want {
		t.Errorf("got %+v and %v, want %+v", got.stream, err, want)
	}
}
