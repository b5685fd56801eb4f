// Package cl binds OpenCL without cgo. It opens the system's loader at the
// first call, so a program that imports it still starts where there is no
// OpenCL. It knows nothing of streams, blocks or buffer pools.
// docs/opencl-api.md maps each C call to its name here.
//
// # Handles
//
// A handle is the C handle as an integer, and zero means none. Nothing is freed
// by the garbage collector: release what you create or retain. Releasing a zero
// handle does nothing. Handles inside query results are borrowed, not retained.
//
// Calls are safe from any goroutine, except that one [Kernel] must not have its
// arguments set, or be launched, from two at once.
//
// # Commands
//
// Every command is enqueued without blocking, takes a wait list last, and
// returns an [Event] that the caller releases. Wait lists, fill patterns and
// kernel arguments are copied before the call returns. A driver may hold
// commands back until [Queue.Flush], [Queue.Finish] or [Event.Wait].
//
// # Host memory
//
// The driver uses the slice given to a read or a write after the call has
// returned, where the garbage collector cannot see it. Until the event has
// completed or failed, the caller must hold the slice, leave it unchanged, and
// not look at a read's destination. Mapped memory is held by not unmapping it.
// Go memory is held by a runtime.Pinner that is unpinned after the wait. (It is
// never on a goroutine's stack: passing it here puts it on the heap.) The same
// holds for the memory of a [MemUseHostPtr] buffer, until [Mem.OnDestroy].
//
// # Missing features
//
// A call that the loader lacks, or an optional feature that the device lacks,
// gives an error that names it and wraps [errors.ErrUnsupported].
package cl
