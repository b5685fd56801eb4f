package cl

import (
	"sync"
	"unsafe"

	"github.com/ebitengine/purego"

	"github.com/flowrun/flowrun/internal/device/clhook"
)

// maxArgs is the length of the longest argument list, clEnqueueReadBufferRect's.
const maxArgs = 14

// frame is the memory of one C call: its arguments, and what they point to.
// Goroutine stacks move, so C may only be given heap addresses; a pool of
// frames gives them without an allocation for each call.
type frame struct {
	args    [maxArgs]uintptr
	held    []unsafe.Pointer // keeps alive what the arguments point to
	wait    []Event
	sizes   [3][3]int
	value   [16]uint64 // as large as the largest OpenCL type, a double16
	event   Event
	code    Status
	noEvent bool // ask for no event
}

var frames = sync.Pool{New: func() any { return new(frame) }}

func newFrame() *frame { return frames.Get().(*frame) }

func (f *frame) free() {
	clear(f.held)
	f.held, f.noEvent = f.held[:0], false
	frames.Put(f)
}

// hold returns p as an argument. Storing p makes the compiler put its target on
// the heap, and keeps the target alive until the frame is freed.
func (f *frame) hold(p unsafe.Pointer) uintptr {
	f.held = append(f.held, p)
	return uintptr(p)
}

// pointer returns p as an argument.
func pointer[T any](f *frame, p *T) uintptr { return f.hold(unsafe.Pointer(p)) }

// array returns s as an argument. OpenCL wants NULL for an empty list.
func array[T any](f *frame, s []T) uintptr {
	if len(s) == 0 {
		return 0
	}
	return pointer(f, &s[0])
}

// text returns a C copy of s as an argument.
func (f *frame) text(s string) uintptr { return array(f, append([]byte(s), 0)) }

// copied returns a copy of b as an argument, so that b may stay on the stack.
func (f *frame) copied(b []byte) uintptr {
	room := unsafe.Slice((*byte)(unsafe.Pointer(&f.value)), unsafe.Sizeof(f.value))
	if len(b) > len(room) {
		room = make([]byte, len(b))
	}
	return array(f, room[:copy(room, b)])
}

// triple returns v as a size_t[3] argument, kept in one of three slots.
func (f *frame) triple(slot int, v [3]int) uintptr {
	f.sizes[slot] = v
	return pointer(f, &f.sizes[slot])
}

// waitList returns a copy of wait as an argument.
func (f *frame) waitList(wait []Event) uintptr {
	f.wait = append(f.wait[:0], wait...)
	return array(f, f.wait)
}

// invoke is the one place where OpenCL is called.
func (f *frame) invoke(fn *function, args ...uintptr) (uintptr, error) {
	// SyscallN makes its argument list escape; the frame's is on the heap already.
	list := f.args[:copy(f.args[:], args)]
	if code := clhook.Before(fn.name, list); code != 0 {
		return 0, fn.check(Status(code))
	}
	address, err := fn.resolve()
	if err != nil {
		return 0, err
	}
	if turn := clhook.Turn(); turn != nil {
		turn.Lock()
		defer turn.Unlock()
	}
	result, _, _ := purego.SyscallN(address, list...)
	return result, nil
}

// call calls a function that returns a status.
func (f *frame) call(fn *function, args ...uintptr) error {
	result, err := f.invoke(fn, args...)
	if err != nil {
		return err
	}
	return fn.check(Status(result))
}

// produce calls a function that returns a value and reports its status through
// a last argument, which produce adds.
func (f *frame) produce(fn *function, args ...uintptr) (uintptr, error) {
	f.code = Success
	result, err := f.invoke(fn, append(append(f.args[:0], args...), pointer(f, &f.code))...)
	if err != nil {
		return 0, err
	}
	return result, fn.check(f.code)
}

// enqueue calls a function whose last three arguments, which enqueue adds, are
// a wait list and the new event. It frees the frame.
func (f *frame) enqueue(fn *function, wait []Event, args ...uintptr) (Event, error) {
	defer f.free()
	doom := clhook.Doom(fn.name)
	if doom != nil { // it keeps its place in the queue, and does nothing
		fn, args = clEnqueueMarkerWithWaitList, args[:1]
	}
	if err := f.call(fn, f.withEvents(wait, args)...); err != nil || f.noEvent {
		return 0, err
	}
	return f.queued(doom), nil
}

// queued returns the event of the command that the frame has queued.
func (f *frame) queued(doom func(uintptr)) Event {
	clhook.Count(clhook.Event, 1)
	if doom != nil {
		doom(uintptr(f.event))
	}
	return f.event
}

// enqueueMap is enqueue for the functions that return an address.
func (f *frame) enqueueMap(fn *function, wait []Event, args ...uintptr) (*byte, Event, error) {
	defer f.free()
	doom := clhook.Doom(fn.name)
	address, err := f.produce(fn, f.withEvents(wait, args)...)
	if err != nil {
		return nil, 0, err
	}
	return foreign(address), f.queued(doom), nil
}

func (f *frame) withEvents(wait []Event, args []uintptr) []uintptr {
	var event uintptr
	if !f.noEvent {
		event = pointer(f, &f.event)
	}
	return append(append(f.args[:0], args...), uintptr(len(wait)), f.waitList(wait), event)
}

// foreign turns an address from the driver into a pointer. The memory is the
// driver's, or Go memory that the caller keeps alive, so the rule against
// converting integers, which guards objects that move or die, does not apply.
func foreign(address uintptr) *byte { return *(**byte)(unsafe.Pointer(&address)) }

// call calls a function whose arguments point to no Go memory.
func call(fn *function, args ...uintptr) error {
	f := newFrame()
	defer f.free()
	return f.call(fn, args...)
}

// create calls a function that makes an object. It frees the frame.
func create[H ~uintptr](f *frame, kind clhook.Kind, fn *function, args ...uintptr) (H, error) {
	defer f.free()
	handle, err := f.produce(fn, args...)
	if err != nil {
		return 0, err
	}
	clhook.Count(kind, 1)
	return H(handle), nil
}

func retain[H ~uintptr](kind clhook.Kind, fn *function, handle H) error {
	err := call(fn, uintptr(handle))
	if err == nil {
		clhook.Count(kind, 1)
	}
	return err
}

func release[H ~uintptr](kind clhook.Kind, fn *function, handle H) error {
	if handle == 0 {
		return nil
	}
	err := call(fn, uintptr(handle))
	if err == nil {
		clhook.Count(kind, -1)
	}
	return err
}

// list calls a function that ends in (capacity, items, count): once to learn
// the count, and once to fetch the items.
func list[T any](fn *function, args ...uintptr) ([]T, error) {
	f := newFrame()
	defer f.free()
	var count uint32
	if err := f.call(fn, append(args, 0, 0, pointer(f, &count))...); err != nil || count == 0 {
		return nil, err
	}
	items := make([]T, count)
	if err := f.call(fn, append(args, uintptr(count), array(f, items), 0)...); err != nil {
		return nil, err
	}
	return items, nil
}
