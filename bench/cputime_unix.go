//go:build unix

package main

import (
	"syscall"
	"time"
)

// cpuTime is what all the process's threads have used, the driver's included.
func cpuTime() (time.Duration, error) {
	var usage syscall.Rusage
	err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage)
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano()), err
}
