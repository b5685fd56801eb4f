package dma

import (
	"time"

	"golang.org/x/sys/unix"
)

// sleep sleeps the thread: an idle Go program's timers round up to a millisecond.
func sleep(d time.Duration) {
	length := unix.NsecToTimespec(int64(d))
	_ = unix.Nanosleep(&length, nil) // a signal only shortens the sleep
}
