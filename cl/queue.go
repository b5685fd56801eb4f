package cl

import "github.com/flowrun/flowrun/internal/device/clhook"

// Queue carries commands to one device.
type Queue uintptr

// QueueInfo describes a queue.
type QueueInfo struct {
	Context    Context    `cl:"0x1090"`
	Device     Device     `cl:"0x1091"`
	Flags      QueueFlags `cl:"0x1093"`
	References int        `cl:"0x1092"`
}

// NewQueue makes a queue for one of the context's devices.
func (c Context) NewQueue(d Device, flags QueueFlags) (Queue, error) {
	return create[Queue](newFrame(), clhook.Queue, clCreateCommandQueue, uintptr(c), uintptr(d), uintptr(flags))
}

// Info describes the queue.
func (q Queue) Info() (QueueInfo, error) {
	return describe[QueueInfo](clGetCommandQueueInfo, uintptr(q))
}

// Range is the work-items of a launch. Only the first Dims elements of each
// array count.
type Range struct {
	Dims   int // 1 to 3; 0 means 1
	Offset [3]int
	Global [3]int
	Local  [3]int // the work-group; the driver chooses where Local[0] is 0
}

// Launch enqueues a kernel with the arguments that it has now.
func (q Queue) Launch(k Kernel, r Range, wait []Event) (Event, error) {
	return q.launch(k, r, wait, false)
}

// LaunchNoEvent is [Queue.Launch] without an event, which costs some drivers as
// much as a small kernel does.
func (q Queue) LaunchNoEvent(k Kernel, r Range, wait []Event) error {
	_, err := q.launch(k, r, wait, true)
	return err
}

func (q Queue) launch(k Kernel, r Range, wait []Event, noEvent bool) (Event, error) {
	if r.Dims < 0 || r.Dims > len(r.Global) {
		return 0, clEnqueueNDRangeKernel.check(InvalidWorkDimension)
	}
	dims := max(r.Dims, 1)
	for i := range dims {
		// As a size_t, a negative size is a launch that never ends.
		if r.Global[i] < 0 {
			return 0, clEnqueueNDRangeKernel.check(InvalidGlobalWorkSize)
		}
	}
	f := newFrame()
	f.noEvent = noEvent
	var offset, local uintptr
	if r.Offset != [3]int{} {
		offset = f.triple(0, r.Offset)
	}
	if r.Local[0] != 0 {
		local = f.triple(1, r.Local)
	}
	return f.enqueue(clEnqueueNDRangeKernel, wait,
		uintptr(q), uintptr(k), uintptr(dims), offset, f.triple(2, r.Global), local)
}

// Marker returns an event that completes after those in wait or, where wait is
// empty, after every earlier command of the queue.
func (q Queue) Marker(wait []Event) (Event, error) {
	return newFrame().enqueue(clEnqueueMarkerWithWaitList, wait, uintptr(q))
}

// Barrier is a [Queue.Marker] that also holds back the queue's later commands.
func (q Queue) Barrier(wait []Event) (Event, error) {
	return newFrame().enqueue(clEnqueueBarrierWithWaitList, wait, uintptr(q))
}

// Flush sends the enqueued commands to the device. Call it before another
// queue waits for one of their events, and before polling one. Oclgrind runs
// the commands inside Flush, so there it blocks while one waits for a user event.
func (q Queue) Flush() error { return call(clFlush, uintptr(q)) }

// Finish blocks until every enqueued command has ended.
func (q Queue) Finish() error { return call(clFinish, uintptr(q)) }

// Retain takes one more reference.
func (q Queue) Retain() error { return retain(clhook.Queue, clRetainCommandQueue, q) }

// Release gives back one reference.
func (q Queue) Release() error { return release(clhook.Queue, clReleaseCommandQueue, q) }
