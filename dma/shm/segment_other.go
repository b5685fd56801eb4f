//go:build !linux

package shm

import (
	"errors"
	"os"
)

var errUnsupported = errors.New("shared memory needs Linux")

// New fails on this system.
func New(int) (*Segment, error) { return nil, errUnsupported }

// Map fails on this system.
func Map(*os.File, int, bool) (*Segment, error) { return nil, errUnsupported }

// Share fails on this system.
func (*Segment) Share(bool) (*os.File, error) { return nil, errUnsupported }

func unmap([]byte) error { return errUnsupported }
