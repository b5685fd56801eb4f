//go:build unix

package plan

import "golang.org/x/sys/unix"

func mayWrite(path string) error { return unix.Access(path, unix.W_OK) }
