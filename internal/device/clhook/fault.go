package clhook

import (
	"strings"
	"sync/atomic"
)

// Fault makes OpenCL calls fail without reaching the driver. One fault is in
// force at a time: a new one replaces the last.
type Fault struct {
	name     string // empty: any call but a release
	fails    func(n int, name string, args []uintptr) bool
	status   int32
	commands *commands // not nil if they fail through their events
	seen     atomic.Int64
	fired    atomic.Pointer[string]
}

var active atomic.Pointer[Fault]

// FailNth makes the nth call from now, counted from 1, fail once with status.
// Releases are neither counted nor failed: no caller can recover from one, and
// a sweep over n could then never expect [Live] to end empty.
func FailNth[S ~int32](n int, status S) *Fault { return FailCall("", n, status) }

// FailCall makes the nth call from now of a C function, such as
// "clEnqueueNDRangeKernel", fail once with status.
func FailCall[S ~int32](name string, n int, status S) *Fault {
	return install(&Fault{name: name, fails: func(at int, _ string, _ []uintptr) bool { return at == n }, status: int32(status)})
}

// FailFrom is like [FailCall], but every later call fails too, as on a lost
// device. An empty name stands for every call but the releases.
func FailFrom[S ~int32](name string, n int, status S) *Fault {
	return install(&Fault{name: name, fails: func(at int, _ string, _ []uintptr) bool { return at >= n }, status: int32(status)})
}

// FailWhen makes the calls fail for which chosen is true. It is asked of every
// call but the releases, on the caller's goroutine, and must not keep args.
func FailWhen[S ~int32](chosen func(name string, args []uintptr) bool, status S) *Fault {
	return install(&Fault{fails: func(_ int, name string, args []uintptr) bool { return chosen(name, args) }, status: int32(status)})
}

// Watch fails nothing and counts the calls of a C function, for [Fault.Seen].
// An empty name stands for the calls that [FailNth] counts.
func Watch(name string) *Fault { return FailCall(name, 0, int32(0)) }

func install(f *Fault) *Fault {
	active.Store(f)
	return f
}

// Stop ends the fault.
func (f *Fault) Stop() { active.CompareAndSwap(f, nil) }

// Seen returns how many matching calls were made while the fault was in force.
func (f *Fault) Seen() int { return int(f.seen.Load()) }

// Fired returns the name of the first call that was made to fail, or "".
func (f *Fault) Fired() string {
	if name := f.fired.Load(); name != nil {
		return *name
	}
	return ""
}

// Before is called ahead of every OpenCL call. It returns the status that the
// call must fail with, or 0 to let it through.
func Before(name string, args []uintptr) int32 {
	if f := active.Load(); f != nil && f.commands == nil && f.strikes(name, args) {
		return f.status
	}
	return 0
}

func (f *Fault) strikes(name string, args []uintptr) bool {
	if f.name != name && (f.name != "" || strings.HasPrefix(name, "clRelease") || name == "clSVMFree") {
		return false
	}
	if !f.fails(int(f.seen.Add(1)), name, args) {
		return false
	}
	fired := name
	f.fired.CompareAndSwap(nil, &fired)
	return true
}
