package stdio

import (
	"errors"
	"io/fs"
	"os"
)

var errBusy = errors.New("another run is writing it; write to another file, or end that run")

// lockNamed locks an open file, and makes sure that it still has its name: the
// last holder may have removed or replaced it.
func lockNamed(f *os.File) (fs.FileInfo, error) {
	if lockedByAnother(f) {
		return nil, errBusy
	}
	info, err := f.Stat()
	if err != nil {
		return nil, err
	}
	if named, err := os.Stat(f.Name()); err != nil || !os.SameFile(info, named) {
		return nil, errBusy
	}
	return info, nil
}

// Inherit gives a new file the permissions of the one that it is to replace, if
// there is one.
func Inherit(fresh, old string) error {
	info, err := os.Stat(old)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err == nil {
		err = os.Chmod(fresh, takeOwner(fresh, info))
	}
	return Failed("replace", old, err)
}
