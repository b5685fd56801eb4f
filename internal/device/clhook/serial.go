package clhook

import (
	"sync"
	"sync/atomic"
)

var (
	serial atomic.Bool
	turn   sync.Mutex
)

// Serialize makes all later OpenCL calls of the process take turns, for a
// driver that is not safe for threads. Callbacks must then make no call.
func Serialize() { serial.Store(true) }

// Turn returns the lock that a call must hold, or nil if there is none.
func Turn() *sync.Mutex {
	if serial.Load() {
		return &turn
	}
	return nil
}
