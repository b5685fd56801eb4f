package main

import (
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"sync"
	"syscall"
	"time"

	"github.com/flowrun/flowrun/kernel/program"
)

const crashHint = "\n  a kernel that leaves its buffers can crash a CPU device's driver; --sanitize finds the line"

// explainCrashes has a crash in a driver point to --sanitize.
func (a *app) explainCrashes() {
	program.OnCPU = sync.OnceFunc(a.startWitness)

	// Go passes on a fault of a thread that it has not started, which repeats
	// the fault until the exit. A fault in Go code still panics.
	faults := make(chan os.Signal, 1)
	signal.Notify(faults, syscall.SIGSEGV, syscall.SIGBUS, syscall.SIGILL, syscall.SIGFPE)
	go func() {
		fault := <-faults
		time.AfterFunc(lastWords, func() { a.exit(exitFailed) })
		a.console.End(fmt.Sprintf("flowrun crashed in a driver: %v%s", fault, crashHint))
		a.exit(exitFailed)
	}()
}

// startWitness starts a shell that speaks if this process ends without [app.exit].
// No handler outlives an abort in malloc, a stack overflow or a fault inside a call to the driver.
func (a *app) startWitness() {
	const message = "flowrun crashed or was killed while it had kernels on the CPU" + crashHint
	witness := exec.Command("/bin/sh", "-c", `read -r line || echo "$1" >&2`, "flowrun-witness", message)
	witness.Stderr = os.Stderr
	leash, err := witness.StdinPipe()
	if err != nil || witness.Start() != nil {
		return // the run needs none
	}
	dismiss := sync.OnceFunc(func() {
		_, _ = fmt.Fprintln(leash) // fails only if it has gone already
		_ = witness.Wait()
	})
	a.dismissWitness.Store(&dismiss)
}

// exit ends the process on purpose.
func (a *app) exit(status int) {
	if dismiss := a.dismissWitness.Load(); dismiss != nil {
		(*dismiss)()
	}
	os.Exit(status)
}
