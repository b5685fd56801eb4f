package recording

import (
	"context"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"strings"

	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/internal/stdio"
)

const rateChanged = "the rate changed, but the file can state only its first"

// Writer writes a recording that can be opened at any moment.
type Writer interface {
	// Label notes a label, where the format has a place for it. Labels come in
	// order, before their items.
	Label(flow.Label)
	// Write adds whole items.
	Write(items []byte) error
	Close() error
}

// Target is a recording that is still to be created.
type Target struct {
	Files []string // all that Create replaces

	data, meta string
	kind       string // an extension, or "" for raw
	stream     flow.Stream
}

// NewTarget checks that the stream can be written to path, and touches
// nothing. Container is "raw", "wav", or anything else to go by the extension.
func NewTarget(path, container string, s flow.Stream) (*Target, error) {
	t := &Target{data: path, kind: extension(path), stream: s}
	switch container {
	case "raw":
		t.kind = ""
	case "wav":
		t.kind = extWAV
	}
	if path != stdio.Standard {
		t.Files = []string{path}
	}
	switch t.kind {
	case extWAV:
		return t, checkWAV(s)
	case extMeta, extData:
		base := strings.TrimSuffix(path, filepath.Ext(path))
		t.data, t.meta = sibling(base, extData), path
		if t.kind == extData {
			t.data, t.meta = path, sibling(base, extMeta)
		}
		t.Files = []string{t.data, t.meta}
		return t, checkSigMF(s)
	case extArchive:
		return t, checkSigMF(s)
	}
	return t, nil
}

// Create replaces the files. The Writer tells warn what it cannot keep.
func (t *Target) Create(ctx, abandoned context.Context, warn func(string)) (w Writer, err error) {
	out, err := stdio.Create(ctx, abandoned, t.data)
	if err != nil {
		return nil, err
	}
	switch t.kind {
	case extWAV:
		w, err = newWAVWriter(out, t.stream, warn)
	case extMeta, extData:
		w, err = newSigMFWriter(&pairStore{out, t.meta}, t.stream, warn)
	case extArchive:
		var store *archiveStore
		if store, err = newArchiveStore(out, t.data); err == nil {
			w, err = newSigMFWriter(store, t.stream, warn)
		}
	default:
		w = rawWriter{out}
		if named := namedType(t.data); named != 0 && named.Part() != t.stream.Type.Part() {
			warn(fmt.Sprintf("its name says %s, but the items are %s and are written unchanged; a convert block changes them", named, t.stream.Type))
		}
	}
	if err != nil {
		return nil, errors.Join(err, out.Close())
	}
	return w, nil
}

type rawWriter struct{ *stdio.Output }

func (rawWriter) Label(flow.Label) {}

func (w rawWriter) Write(items []byte) error {
	_, err := w.Output.Write(items)
	return err
}

// sameRate allows for the rounding of a rate that was rescaled on its way.
func sameRate(a, b float64) bool { return math.Abs(a-b) <= 1e-9*b }
