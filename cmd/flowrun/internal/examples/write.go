package examples

import (
	"bytes"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/flowrun/flowrun/flow"
)

// Write puts the example and the files that it needs in dir, and returns the
// paths that are new. It leaves an identical file alone, so that examples can
// share a folder. Where one differs, it writes nothing and gives a *flow.Error.
func (e Example) Write(dir string) ([]string, error) {
	files := map[string][]byte{}
	if err := e.gather(e.Name+".yaml", files); err != nil {
		return nil, err
	}
	const hint = "move it away, or name another folder"
	missing := map[string][]byte{}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		target := filepath.Join(dir, filepath.FromSlash(name))
		switch there, err := os.ReadFile(target); {
		case errors.Is(err, fs.ErrNotExist):
			missing[target] = files[name]
		case err != nil:
			return nil, &flow.Error{Err: err, Hint: hint}
		case !bytes.Equal(there, files[name]):
			return nil, &flow.Error{Message: target + " exists and differs from the example's, so nothing was written", Hint: hint}
		}
	}
	paths := slices.Sorted(maps.Keys(missing))
	for _, target := range paths {
		if err := create(target, missing[target]); err != nil {
			return nil, err
		}
	}
	return paths, nil
}

// create never replaces a file, and leaves none half written.
func create(path string, text []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	_, err = f.Write(text)
	if err = errors.Join(err, f.Close()); err != nil {
		return errors.Join(err, os.Remove(path))
	}
	return nil
}
