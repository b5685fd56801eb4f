package cl

import (
	"slices"

	"github.com/flowrun/flowrun/internal/device/clhook"
)

// Event follows one command, or is set by the host.
type Event uintptr

// EventStatus is how far a command has come. A negative value is the [Status]
// that it failed with.
type EventStatus int32

// The stages of a command, last first.
const (
	Complete EventStatus = iota
	Running
	Submitted
	Queued
)

// String names the stage or the failure.
func (s EventStatus) String() string {
	if s < Complete || s > Queued {
		return Status(s).String()
	}
	return [...]string{"complete", "running", "submitted", "queued"}[s]
}

// err returns the failure that s stands for, if any.
func (s EventStatus) err() error {
	if s >= Complete {
		return nil
	}
	return &Error{Call: "enqueued command", Code: Status(s)}
}

// EventTimes is when a command reached each stage, in nanoseconds of the
// device's clock.
type EventTimes struct {
	Queued, Submitted, Started, Ended uint64
}

// EventInfo describes an event.
type EventInfo struct {
	Context    Context `cl:"0x11D4"`
	Queue      Queue   `cl:"0x11D0"` // zero for a user event
	Command    uint32  `cl:"0x11D1"` // a CL_COMMAND_ value
	References int     `cl:"0x11D2"`
}

// NewUserEvent makes an event that the host ends with [Event.SetStatus].
func (c Context) NewUserEvent() (Event, error) {
	return create[Event](newFrame(), clhook.Event, clCreateUserEvent, uintptr(c))
}

// SetStatus ends a user event, once: with [Complete], or with a negative value,
// which fails the commands that wait for it.
func (e Event) SetStatus(status EventStatus) error {
	return call(clSetUserEventStatus, uintptr(e), uintptr(status))
}

// Status returns how far the command has come, without blocking. For a failed
// command it returns the negative status and an [*Error] with that code.
func (e Event) Status() (EventStatus, error) {
	q := ask(clGetEventInfo, uintptr(e))
	status := scalar[EventStatus](&q, cEventCommandExecutionStatus)
	if q.err != nil {
		return Queued, q.err // not zero, which would read as Complete
	}
	if status == Complete {
		status = EventStatus(clhook.Outcome(uintptr(e)))
	}
	return status, status.err()
}

// Wait blocks until the command has ended, and returns its failure if it
// failed. Some drivers spin a core meanwhile.
func (e Event) Wait() error { return Wait(e) }

// Wait blocks until all the events, which share a context, have ended. It
// returns the failure of the first that failed.
func Wait(events ...Event) error {
	if len(events) == 0 {
		return nil
	}
	f := newFrame()
	defer f.free()
	err := f.call(clWaitForEvents, uintptr(len(events)), f.waitList(events))
	if err == nil && !slices.ContainsFunc(events, func(e Event) bool { return clhook.Outcome(uintptr(e)) != 0 }) {
		return nil
	}
	// The call says only that some command failed; the events say how.
	for _, e := range events {
		if status, cause := e.Status(); status < Complete {
			return cause
		}
	}
	return err
}

// Times returns the times of a completed command of a [QueueProfiling] queue.
func (e Event) Times() (EventTimes, error) {
	q := ask(clGetEventProfilingInfo, uintptr(e))
	times := EventTimes{
		Queued:    scalar[uint64](&q, cProfilingCommandQueued),
		Submitted: scalar[uint64](&q, cProfilingCommandSubmit),
		Started:   scalar[uint64](&q, cProfilingCommandStart),
		Ended:     scalar[uint64](&q, cProfilingCommandEnd),
	}
	return times, q.err
}

// Info describes the event.
func (e Event) Info() (EventInfo, error) {
	return describe[EventInfo](clGetEventInfo, uintptr(e))
}

// Retain takes one more reference.
func (e Event) Retain() error { return retain(clhook.Event, clRetainEvent, e) }

// Release gives back one reference.
func (e Event) Release() error { return release(clhook.Event, clReleaseEvent, e) }
