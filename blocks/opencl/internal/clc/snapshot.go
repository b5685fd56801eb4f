package clc

import (
	"errors"
	"io/fs"
	"path/filepath"
)

// Snapshot is what was found at some paths, so that a source reads the same
// again whatever has become of its files.
type Snapshot map[string]content

// content is zero for a file that could not be read, which is tried again.
type content struct {
	real, text string
	missing    bool
}

func (s Snapshot) read(path string) (c content, err error) {
	if c = s[path]; c.missing {
		return c, &fs.PathError{Op: "open", Path: path, Err: fs.ErrNotExist}
	} else if c.real != "" {
		return c, nil
	}
	if c.real, err = filepath.EvalSymlinks(path); err == nil {
		c.real, err = filepath.Abs(c.real)
	}
	if err == nil {
		c.text, err = readFile(path)
	}
	if err != nil {
		return content{missing: errors.Is(err, fs.ErrNotExist)}, err
	}
	return c, nil
}
