package wire

import (
	"net"
	"runtime"
	"sync/atomic"
	"time"
)

// The states of a bell word.
const (
	quiet  = 0
	rung   = 1
	asleep = 2 // the listener is reading the socket
)

// spinFor is several times what it costs to sleep and be woken.
const spinFor = 100 * time.Microsecond

// Bell lets each of two processes tell the other that it is its turn.
type Bell struct {
	Socket *net.UnixConn
	// Own and Other are the words in the call area, or nil if the plugin uses
	// only the socket.
	Own, Other *atomic.Uint64

	rest, penalty int // waits to go without spinning, now and after the next vain spin
	buffer        [1]byte
}

// Ring gives the turn to the other process.
func (b *Bell) Ring() error {
	if b.Other != nil && b.Other.Swap(rung) != asleep {
		return nil
	}
	_, err := b.Socket.Write(b.buffer[:])
	return err
}

// Spin waits briefly for the turn. If that has not come, Sleep must follow.
func (b *Bell) Spin() (ours bool) {
	if b.Own == nil {
		return false
	}
	if b.rest > 0 {
		b.rest--
	} else if b.spin() {
		b.penalty /= 2
	} else { // the stream is slow or the cores are busy, so spinning only takes from others
		const longestRest = 256
		b.rest, b.penalty = b.penalty, min(2*b.penalty+1, longestRest)
	}
	if b.Own.CompareAndSwap(quiet, asleep) {
		return false
	}
	b.Own.Store(quiet)
	return true
}

// spin gives way to goroutines and to threads, since one may be what it waits for.
func (b *Bell) spin() (inTime bool) {
	for start := time.Now(); b.Own.Load() != rung; {
		runtime.Gosched()
		if yield(); time.Since(start) > spinFor {
			return false
		}
	}
	return true
}

// Sleep waits for the turn at no cost. After the socket's deadline has passed,
// it may be called again.
func (b *Bell) Sleep() error {
	if _, err := b.Socket.Read(b.buffer[:]); err != nil {
		return err
	}
	if b.Own != nil {
		b.Own.Swap(quiet) // the load orders this side behind the other's writes
	}
	return nil
}
