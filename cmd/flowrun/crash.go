package main

import (
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"
)

const crashed = `flowrun crashed in a driver's thread: %v
  a kernel on a CPU device does that when it leaves its buffers; --sanitize finds the line`

// explainCrashes gives last words to a fault on a thread that a driver has
// started, of which the process would die in silence. Go passes the signal on,
// and the thread repeats its fault until the exit. A fault in Go code still panics.
func (a *app) explainCrashes() {
	faults := make(chan os.Signal, 1)
	signal.Notify(faults, syscall.SIGSEGV, syscall.SIGBUS, syscall.SIGILL, syscall.SIGFPE)
	go func() {
		fault := <-faults
		time.AfterFunc(lastWords, func() { os.Exit(exitFailed) })
		a.console.End(fmt.Sprintf(crashed, fault))
		os.Exit(exitFailed)
	}()
}
