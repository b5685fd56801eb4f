package files_test

import (
	"bytes"
	"encoding/binary"
	"os"
	"slices"
	"testing"

	"github.com/flowrun/flowrun/blocks/files"
	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/flow/flowtest"
)

func chunk(id string, size int, body []byte) []byte {
	return append(binary.LittleEndian.AppendUint32([]byte(id), uint32(size)), body...)
}

// wav returns a mono WAV file at 8 kHz.
func wav(bits uint16, chunks ...[]byte) []byte {
	format, _ := binary.Append(nil, binary.LittleEndian, []uint16{1, 1, 8000, 0, 0, 0, bits / 8, bits})
	body := slices.Concat([]byte("WAVE"), chunk("fmt ", 16, format), slices.Concat(chunks...))
	return chunk("RIFF", len(body), body)
}

// piped runs a source whose standard input gets content in pieces.
func piped(t *testing.T, content []byte, piece int, source files.Source) ([]byte, error) {
	pipe, got := redirect(t, &os.Stdin), &everything{}
	go func() {
		defer pipe.Close()
		for part := range slices.Chunk(content, piece) {
			pipe.Write(part) //nolint:errcheck // a loss shows in the comparison
		}
	}()
	source.Path = "-"
	_, err := run(t, 300, &source, got)
	return got.bytes, err
}

func TestWAVInAPipe(t *testing.T) {
	samples, list := flowtest.Noise[byte](9001, 1), chunk("LIST", 4, []byte("INFO"))
	kiwi := chunk("kiwi", 10, make([]byte, 10))
	for name, file := range map[string][]byte{
		"size unknown":  wav(8, chunk("data", -1, samples)),
		"size 0":        wav(8, chunk("data", 0, samples)),
		"size too low":  wav(8, chunk("data", 101, samples)),
		"padded":        wav(8, chunk("data", 9001, samples), []byte{0}),
		"other chunks":  wav(8, chunk("abcd", 5000, make([]byte, 5000)), chunk("data", 9001, samples), []byte{0}, list),
		"several parts": wav(8, kiwi, chunk("data", 100, samples[:100]), kiwi, chunk("data", 8901, samples[100:])),
	} {
		for _, piece := range []int{3, 1 << 20} {
			got, err := piped(t, file, piece, files.Source{Format: flow.U8, Rate: 8000})
			if err != nil || !bytes.Equal(got, samples) {
				t.Errorf("%s in pieces of %d: %d bytes, and %v", name, piece, len(got), err)
			}
		}
	}
	got, err := piped(t, wav(24, chunk("data", 6, []byte("abcdef"))), 1, files.Source{Format: flow.I32, Rate: 8000})
	if err != nil || string(got) != "\x00abc\x00def" {
		t.Errorf("24 bits give %q and %v", got, err)
	}
}

func TestPipesThatAreRefused(t *testing.T) {
	file := wav(16, chunk("data", 4, []byte("abcd")))
	for _, c := range []struct {
		content []byte
		source  files.Source
		words   string
	}{
		{file, files.Source{Format: flow.CU8, Rate: 2.048e6}, "format i16 and rate 8000"},
		{file, files.Source{Format: flow.I16}, "WAV"},
		{[]byte("\x93NUMPY\x01\x00"), files.Source{Format: flow.CF32}, "NumPy"},
		{nil, files.Source{Format: flow.CU8}, "no items"},
	} {
		got, err := piped(t, c.content, 1, c.source)
		wantError(t, err, "standard input", c.words)
		if len(got) > 0 {
			t.Errorf("%q came through", got)
		}
	}
	if got, err := piped(t, []byte("RIFF"), 1, files.Source{Format: flow.U8}); err != nil || string(got) != "RIFF" {
		t.Errorf("the start of a signature gives %q and %v", got, err)
	}
}

func TestWAVRedirectedToStandardInput(t *testing.T) {
	file, err := os.Open(string(save(t, "a", wav(16, chunk("data", 4, []byte("abcd"))))))
	must(t, err)
	defer func(old *os.File) { os.Stdin = old; file.Close() }(os.Stdin)
	os.Stdin = file
	got := &everything{}
	_, err = run(t, 0, &files.Source{Path: "-"}, got)
	if err != nil || string(got.bytes) != "abcd" || got.stream != (flow.Stream{Type: flow.I16, Rate: 8000, Length: 2}) {
		t.Errorf("got %q as %+v, and %v", got.bytes, got.stream, err)
	}
}
