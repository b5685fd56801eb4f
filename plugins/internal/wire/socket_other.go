//go:build !linux

package wire

import (
	"net"
	"os"
)

func yield() {}

func core() uint64 { return 0 }

// Pair fails on this system.
func Pair() (*net.UnixConn, *os.File, error) { return nil, nil, ErrUnsupported }

// Socket fails on this system.
func Socket(*os.File) (*net.UnixConn, error) { return nil, ErrUnsupported }

func sendFile(*net.UnixConn, *os.File) error { return ErrUnsupported }

// ReceiveFile fails on this system.
func ReceiveFile(*net.UnixConn) (*os.File, error) { return nil, ErrUnsupported }
