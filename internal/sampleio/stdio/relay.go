package stdio

import (
	"context"
	"io"
)

// relayBytes is the most that a relay copies for one write.
const relayBytes = 256 << 10

// relay writes from a goroutine of its own, to a file whose writes can block
// and take no deadline. The caller can then give a write up. The goroutine has
// its own copy of the bytes, since it stays in that write until the file's
// reader reads or goes.
type relay struct {
	abandoned context.Context
	buffer    []byte
	pieces    chan []byte
	results   chan result
	stuck     bool // a write was given up
}

type result struct {
	n   int
	err error
}

func newRelay(abandoned context.Context, file io.WriteCloser) *relay {
	r := &relay{abandoned: abandoned, buffer: make([]byte, relayBytes), pieces: make(chan []byte), results: make(chan result, 2)}
	go func() {
		for piece := range r.pieces {
			n, err := file.Write(piece)
			r.results <- result{n, err}
		}
		r.results <- result{0, file.Close()}
	}()
	return r
}

func (r *relay) Write(b []byte) (n int, err error) {
	for n < len(b) && err == nil && !r.stuck {
		r.pieces <- r.buffer[:copy(r.buffer, b[n:])]
		select {
		case written := <-r.results:
			n, err = n+written.n, written.err
		case <-r.abandoned.Done():
			r.stuck = true
		}
	}
	if r.stuck {
		return n, context.Canceled
	}
	return n, err
}

func (r *relay) Close() error {
	if close(r.pieces); r.stuck {
		return nil
	}
	return (<-r.results).err
}
