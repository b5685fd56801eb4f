package main

import (
	"os"
	"os/signal"
	"syscall"
	"time"
)

const (
	// timeout(1) and some shells send one signal twice, to the process and to
	// its group. A second one this soon leaves the drain a moment to finish.
	echoWindow = 50 * time.Millisecond
	echoGrace  = time.Second
	// Standard error may itself be stalled.
	lastWords = 200 * time.Millisecond
)

// watchSignals returns a channel that the first SIGINT or SIGTERM closes. The
// second ends the process, whatever it is doing.
func (a *app) watchSignals() <-chan struct{} {
	signals := make(chan os.Signal, 2)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	first := make(chan struct{})
	go func() {
		<-signals
		close(first)
		since := time.Now()
		if <-signals; time.Since(since) < echoWindow {
			time.Sleep(echoGrace)
		}
		time.AfterFunc(lastWords, func() { os.Exit(exitFailed) })
		a.console.Status("")
		a.console.Print("interrupted twice: exiting without the items that were still on their way")
		os.Exit(exitFailed)
	}()
	return first
}
