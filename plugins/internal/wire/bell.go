package wire

import (
	"net"
	"runtime"
	"sync/atomic"
	"time"
)

// The states of a bell.
const (
	quiet  = 0
	rung   = 1
	asleep = 2 // the listener is reading the socket
)

// spinFor is several times what it costs to sleep and be woken.
const spinFor = 100 * time.Microsecond

// Listener is where one process listens, on a cache line of its own.
type Listener struct {
	state atomic.Uint64
	core  atomic.Uint64 // that it last spun on, from 1
	_     [6]uint64
}

// Bell lets each of two processes tell the other that it is its turn.
type Bell struct {
	Socket *net.UnixConn
	// Own and Other are in the call area, or nil if the plugin uses only the socket.
	Own, Other *Listener
	// Crowded says that other goroutines have work to do during a wait. Giving
	// way wakes a thread, which in a plugin would only take a core from the host.
	Crowded bool

	rest, penalty int // waits to go without spinning, now and after the next vain spin
	buffer        [1]byte
}

// Ring gives the turn to the other process.
func (b *Bell) Ring() error {
	if b.Other != nil && b.Other.state.Swap(rung) != asleep {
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
	if b.Own.state.CompareAndSwap(quiet, asleep) {
		return false
	}
	b.Own.state.Store(quiet)
	return true
}

// spin gives up its core only where the other process needs that one. Yielding
// always would hand it to idle threads, and cost a third of the rate.
func (b *Bell) spin() (inTime bool) {
	for start := time.Now(); b.Own.state.Load() != rung; {
		here := core()
		if b.Own.core.Load() != here {
			b.Own.core.Store(here)
		}
		if b.Other.core.Load() == here {
			yield()
		} else if b.Crowded {
			runtime.Gosched()
		}
		if time.Since(start) > spinFor {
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
		b.Own.state.Swap(quiet) // its load orders this side behind the other's writes
	}
	return nil
}
