package clc

import (
	"errors"
	"io/fs"
	"maps"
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

// With returns a copy in which the file at path has this text.
func (s Snapshot) With(path, text string) Snapshot {
	c, _ := s.read(path) // a file that cannot be read has no other name
	if c.real == "" {
		c.real, _ = filepath.Abs(path)
	}
	twin := Snapshot{}
	maps.Copy(twin, s)
	twin[path] = content{real: c.real, text: text}
	return twin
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
