package clhook

import "sync/atomic"

var delay atomic.Pointer[func(context uintptr) uintptr]

// SetDelay makes each command of a *dma.Queue wait for the event that f
// returns, if any, until restore is called. A CPU driver completes commands
// so promptly that it would otherwise hide a missing dependency.
func SetDelay(f func(context uintptr) (event uintptr)) (restore func()) {
	delay.Store(&f)
	return func() { delay.Store(nil) }
}

// Delay returns a reference to the event that the next command waits for, or 0.
func Delay(context uintptr) uintptr {
	if f := delay.Load(); f != nil {
		return (*f)(context)
	}
	return 0
}
