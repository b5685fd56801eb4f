package cl

import (
	"sync"
	"sync/atomic"

	"github.com/ebitengine/purego"
)

// A process can make only a few C function pointers and never frees them. So
// there is one for each kind of callback, and the driver's user_data is a key
// to the Go function that waits here.
var (
	pending sync.Map // of func(error), by key
	lastKey atomic.Uintptr

	eventCallback = sync.OnceValue(func() uintptr {
		return purego.NewCallback(func(_, status, key uintptr) uintptr {
			runCallback(key, EventStatus(status))
			return 0
		})
	})
	destroyCallback = sync.OnceValue(func() uintptr {
		return purego.NewCallback(func(_, key uintptr) uintptr {
			runCallback(key, Complete)
			return 0
		})
	})
)

// register calls a function whose last two arguments, which register adds, are
// a callback and its user_data.
func register(fn *function, entry uintptr, do func(error), args ...uintptr) error {
	key := lastKey.Add(1)
	pending.Store(key, do)
	err := call(fn, append(args, entry, key)...)
	if err != nil {
		pending.Delete(key)
	}
	return err
}

func runCallback(key uintptr, status EventStatus) {
	if do, ok := pending.LoadAndDelete(key); ok {
		do.(func(error))(status.err())
	}
}

// OnComplete has the driver call do once when the command has ended, with its
// failure if it failed. Flush the queue, or the command may never start.
// For an event that fails later, PoCL makes no call and NVIDIA may report success:
// where that matters, also poll [Event.Status] now and then.
//
// do runs on a thread of the driver or, if the command has ended already,
// before OnComplete returns. It must not block, panic or call OpenCL: a
// send on a buffered channel is its usual body.
func (e Event) OnComplete(do func(error)) error {
	// Not every driver calls back for an event that has ended already.
	status, err := e.Status()
	if status <= Complete {
		do(err)
		return nil
	}
	if err != nil {
		return err
	}
	return register(clSetEventCallback, eventCallback(), do, uintptr(e), uintptr(Complete))
}

// OnDestroy has the driver call do once when it destroys the memory object,
// after which the memory of a [MemUseHostPtr] buffer is the caller's again. do
// is bound as for [Event.OnComplete].
func (m Mem) OnDestroy(do func()) error {
	return register(clSetMemObjectDestructorCallback, destroyCallback(), func(error) { do() }, uintptr(m))
}
