package network

import (
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"net"
	"slices"
	"time"

	"github.com/go-zeromq/zmq4"
	"github.com/go-zeromq/zmq4/security/null"
)

// The library does ZMTP's handshake. Frames are read and written here, so that
// buffers are reused, sizes are bounded and a blocked write can be stopped.
const (
	frameMore    = 1
	frameLong    = 2
	frameCommand = 4

	largestFrame = 256 << 20
	firstGrowth  = 1 << 20
)

func handshake(ctx context.Context, conn *net.TCPConn, as zmq4.SocketType) error {
	defer context.AfterFunc(ctx, func() { conn.Close() })()
	err := conn.SetDeadline(time.Now().Add(connectTimeout))
	if err == nil {
		_, err = zmq4.Open(conn, null.Security(), as, nil, false, nil)
	}
	if err != nil {
		return fmt.Errorf("%s is no peer for a ZeroMQ %s socket; check the pattern at both ends: %w", conn.RemoteAddr(), as, err)
	}
	return conn.SetDeadline(time.Time{})
}

func appendFrameHeader(b []byte, flags byte, size int) []byte {
	return binary.BigEndian.AppendUint64(append(b, flags|frameLong), uint64(size))
}

type oversized uint64

func (size oversized) Error() string {
	return fmt.Sprintf("a ZeroMQ message of %d bytes is over the limit of 256 MiB", uint64(size))
}

// readMessage reads the next message into buffer, and returns its last frame.
// Any before that is a topic.
func readMessage(r io.Reader, buffer []byte) ([]byte, error) {
	for {
		buffer = slices.Grow(buffer[:0], 9)
		header := buffer[:9]
		if _, err := io.ReadFull(r, header[:2]); err != nil {
			return buffer, err
		}
		flags, size := header[0], uint64(header[1])
		if flags&frameLong != 0 {
			if _, err := io.ReadFull(r, header[2:]); err != nil {
				return buffer, err
			}
			size = binary.BigEndian.Uint64(header[1:])
		}
		if size > largestFrame {
			return buffer, oversized(size)
		}
		// A larger buffer is made as the bytes come, not on the header's word.
		for buffer = buffer[:0]; len(buffer) < int(size); {
			have := len(buffer)
			buffer = slices.Grow(buffer, min(int(size)-have, max(have, firstGrowth)))
			buffer = buffer[:min(int(size), cap(buffer))]
			if _, err := io.ReadFull(r, buffer[have:]); err != nil {
				return buffer, err
			}
		}
		if flags&(frameMore|frameCommand) == 0 {
			return buffer, nil
		}
	}
}
