//go:build unix

package stdio

import (
	"errors"
	"io/fs"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

// lockedByAnother tries to lock f. A file system that has no locks lets everyone write.
func lockedByAnother(f *os.File) bool {
	return errors.Is(unix.Flock(int(f.Fd()), unix.LOCK_EX|unix.LOCK_NB), unix.EWOULDBLOCK)
}

// unlock does not leave it to Close, since a child that is being started shares the lock.
func unlock(f *os.File) { _ = unix.Flock(int(f.Fd()), unix.LOCK_UN) }

// discard removes a locked file, and closes it.
func discard(f *os.File) error {
	if _, err := lockNamed(f); err != nil { // the name is another file's by now
		return f.Close()
	}
	return errors.Join(os.Remove(f.Name()), f.Close())
}

// Hold keeps runs from writing a file that is about to be replaced by renaming.
// It fails if one is writing it.
func Hold(path string) (release func(), err error) {
	f, err := Open(path)
	if err != nil {
		return func() {}, nil //nolint:nilerr // there is no file, or none that this user could have opened
	}
	if _, err := lockNamed(f); err != nil {
		return nil, errors.Join(Failed("replace", path, err), f.Close())
	}
	return func() {
		unlock(f)
		_ = f.Close() // nothing was written
	}, nil
}

// takeOwner gives a file the owner and group of another, as far as this user
// may, and returns the mode that then lets nobody new in.
func takeOwner(path string, of fs.FileInfo) fs.FileMode {
	mode, owner := of.Mode().Perm(), of.Sys().(*syscall.Stat_t)
	if os.Chown(path, int(owner.Uid), int(owner.Gid)) != nil && os.Chown(path, -1, int(owner.Gid)) != nil {
		return mode&^0o070 | mode&0o007<<3 // its group is another, which gets what everyone had
	}
	return mode
}
