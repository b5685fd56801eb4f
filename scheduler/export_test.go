package scheduler

import "time"

// Hasty returns options with which the watchdog looks this often.
func Hasty(o Options, look time.Duration) Options {
	o.look = look
	return o
}
