package shm

import (
	"fmt"
	"os"

	"golang.org/x/sys/unix"
)

// New returns a zeroed segment of at least size bytes, in whole pages. A page
// costs memory only once it is touched.
func New(size int) (*Segment, error) {
	page := os.Getpagesize()
	size = (max(size, 1) + page - 1) / page * page
	fd, err := unix.MemfdCreate("flowrun", unix.MFD_CLOEXEC|unix.MFD_ALLOW_SEALING)
	if err != nil {
		return nil, fmt.Errorf("make shared memory: %w", err)
	}
	file := os.NewFile(uintptr(fd), "shared memory")
	var s *Segment
	if err = unix.Ftruncate(fd, int64(size)); err == nil {
		// If the other process could shrink it, this one would die of SIGBUS.
		_, err = unix.FcntlInt(uintptr(fd), unix.F_ADD_SEALS, unix.F_SEAL_SHRINK|unix.F_SEAL_GROW|unix.F_SEAL_SEAL)
	}
	if err == nil {
		s, err = Map(file, size, true)
	}
	if err != nil {
		file.Close()
		return nil, fmt.Errorf("make %d bytes of shared memory: %w", size, err)
	}
	s.file = file
	return s, nil
}

// Map maps a segment that another process has shared. The file stays the caller's.
func Map(file *os.File, size int, writable bool) (*Segment, error) {
	access := unix.PROT_READ
	if writable {
		access |= unix.PROT_WRITE
	}
	bytes, err := unix.Mmap(int(file.Fd()), 0, size, access, unix.MAP_SHARED)
	if err != nil {
		return nil, os.NewSyscallError("mmap", err)
	}
	return &Segment{Bytes: bytes}, nil
}

// Share returns a new file for a segment from New. One that is not writable
// cannot be mapped for writing.
func (s *Segment) Share(writable bool) (*os.File, error) {
	mode := os.O_RDONLY
	if writable {
		mode = os.O_RDWR
	}
	return os.OpenFile(fmt.Sprint("/proc/self/fd/", s.file.Fd()), mode, 0)
}

func unmap(bytes []byte) error { return unix.Munmap(bytes) }
