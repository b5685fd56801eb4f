package cl

import (
	"sync"

	"github.com/ebitengine/purego"
)

// A process can make only a few C function pointers and never frees them. So
// there is one for each kind of callback, and the driver's user_data is a key
// to the Go function that waits here.
var (
	pending callbacks

	eventCallback = sync.OnceValue(func() uintptr {
		return purego.NewCallback(func(_, status, key uintptr) uintptr {
			pending.run(key, EventStatus(status))
			return 0
		})
	})
	destroyCallback = sync.OnceValue(func() uintptr {
		return purego.NewCallback(func(_, key uintptr) uintptr {
			pending.run(key, Complete)
			return 0
		})
	})
)

type callbacks struct {
	mu    sync.Mutex
	last  uintptr
	byKey map[uintptr]func(error)
}

// register calls a function whose last two arguments, which register adds, are
// a callback and its user_data.
func (c *callbacks) register(fn *function, entry uintptr, do func(error), args ...uintptr) error {
	c.mu.Lock()
	if c.byKey == nil {
		c.byKey = map[uintptr]func(error){}
	}
	c.last++
	key := c.last
	c.byKey[key] = do
	c.mu.Unlock()

	f := newFrame()
	defer f.free()
	err := f.call(fn, append(append(f.args[:0], args...), entry, key)...)
	if err != nil {
		c.take(key)
	}
	return err
}

func (c *callbacks) take(key uintptr) func(error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	do := c.byKey[key]
	delete(c.byKey, key)
	return do
}

func (c *callbacks) run(key uintptr, status EventStatus) {
	if do := c.take(key); do != nil {
		do(status.err())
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
	return pending.register(clSetEventCallback, eventCallback(), do, uintptr(e), uintptr(Complete))
}

// OnDestroy has the driver call do once when it destroys the memory object,
// after which the memory of a [MemUseHostPtr] buffer is the caller's again. do
// is bound as for [Event.OnComplete].
func (m Mem) OnDestroy(do func()) error {
	return pending.register(clSetMemObjectDestructorCallback, destroyCallback(), func(error) { do() }, uintptr(m))
}
