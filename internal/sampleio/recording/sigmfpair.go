package recording

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/flowrun/flowrun/flow"
)

// This file finds the two files of a SigMF pair.

// CheckPair asks allow about each file of the SigMF pair that path stands for,
// if it stands for one, before that file is opened. It returns only allow's errors.
func CheckPair(path string, allow func(path string) error) error {
	meta := path
	switch ext := extension(path); {
	case !exists(path):
		meta = sibling(path, extMeta)
	case ext == extData:
		meta = sibling(strings.TrimSuffix(path, filepath.Ext(path)), extMeta)
	case ext != extMeta:
		return nil
	}
	if !exists(meta) {
		return nil
	}
	if err := allow(meta); err != nil {
		return err
	}
	if m, _ := openMeta(meta); m != nil { // Describe reports its faults
		return allow(m.Data)
	}
	return nil
}

// openMeta reads a pair's metadata and names its data file, which it leaves shut.
func openMeta(path string) (*metadata, error) {
	size, err := sizeOf(path)
	if err != nil {
		return nil, err
	}
	var m *metadata
	l, err := withFile(path, size, func(file *io.SectionReader) (_ *Layout, err error) {
		if m, err = readMeta(file); err != nil {
			return nil, err
		}
		return &m.Layout, nil
	})
	if err != nil {
		return nil, err
	}
	l.Data = sibling(strings.TrimSuffix(path, filepath.Ext(path)), extData)
	if named := filepath.Join(filepath.Dir(path), m.dataset); m.dataset != "" && (exists(named) || !exists(l.Data)) {
		l.Data = named
	}
	l.Files = append(l.Files, l.Data)
	return m, nil
}

func describePair(path string) (*Layout, error) {
	m, err := openMeta(path)
	if err != nil {
		return nil, err
	}
	l := &m.Layout
	size, err := sizeOf(l.Data)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return l, &flow.Error{Param: "path", Message: fmt.Sprintf("%s describes %s, which is missing", path, l.Data), Hint: "keep a recording's two files in one folder", Err: ErrNoSamples}
	case err != nil:
		return nil, err
	case size == endless && (len(m.headers) > 0 || m.trailing > 0):
		return nil, fault("path", "save it as a file first", "%s is a pipe with other bytes among its samples", l.Data)
	}
	m.place(0, size)
	return l, nil
}
