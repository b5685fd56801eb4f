package stdio

import (
	"errors"
	"io/fs"
	"math"
	"os"

	"golang.org/x/sys/windows"
)

// lockedByAnother tries to lock f. A lock keeps readers from its bytes, so it
// is taken on one far past the end.
func lockedByAnother(f *os.File) bool {
	const flags = windows.LOCKFILE_EXCLUSIVE_LOCK | windows.LOCKFILE_FAIL_IMMEDIATELY
	err := windows.LockFileEx(windows.Handle(f.Fd()), flags, 0, 1, 0, &windows.Overlapped{OffsetHigh: math.MaxInt32})
	return errors.Is(err, windows.ERROR_LOCK_VIOLATION)
}

// unlock does not leave it to Close, after which Windows takes its time.
func unlock(f *os.File) {
	_ = windows.UnlockFileEx(windows.Handle(f.Fd()), 0, 1, 0, &windows.Overlapped{OffsetHigh: math.MaxInt32})
}

// discard closes a file, and removes it.
func discard(f *os.File) error { return errors.Join(f.Close(), os.Remove(f.Name())) }

// Hold does nothing: Windows itself refuses to replace a file that a run has open.
func Hold(string) (release func(), err error) { return func() {}, nil }

func takeOwner(_ string, of fs.FileInfo) fs.FileMode { return of.Mode().Perm() }
