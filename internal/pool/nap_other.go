//go:build !linux

package pool

import "time"

func nap(d time.Duration) { time.Sleep(d) }
