package bare

import (
	"errors"
	"slices"
	"time"

	"github.com/flowrun/flowrun/cl"
	"github.com/flowrun/flowrun/dma"
)

// Rig owns the objects that it makes. It keeps its first error, so that the
// loops read as they would in C.
type Rig struct {
	Device *dma.Device
	Queue  cl.Queue
	Err    error

	pattern []byte
	undo    []func() error
}

// New returns a rig with one queue. It fills mapped memory with pattern, repeated.
func New(d *dma.Device, pattern []byte) *Rig {
	r := &Rig{Device: d, pattern: pattern}
	r.Queue = r.NewQueue(0)
	return r
}

// Check keeps err, if it is the first.
func (r *Rig) Check(err error) {
	if r.Err == nil {
		r.Err = err
	}
}

func (r *Rig) own(release func() error, err error) {
	if r.Check(err); err == nil {
		r.undo = append(r.undo, release)
	}
}

// Close releases everything.
func (r *Rig) Close() {
	for _, undo := range slices.Backward(r.undo) {
		_ = undo() // the figures are already taken
	}
}

// NewQueue returns another queue.
func (r *Rig) NewQueue(flags cl.QueueFlags) cl.Queue {
	q, err := r.Device.Context.NewQueue(r.Device.Handle, flags)
	r.own(q.Release, err)
	return q
}

// Buffer returns memory that kernels read and write.
func (r *Rig) Buffer(flags cl.MemFlags, size int) cl.Mem {
	mem, err := r.Device.Context.NewBuffer(cl.MemReadWrite|flags, size, nil)
	r.own(mem.Release, err)
	return mem
}

// MapFilled maps all of mem and fills it.
func (r *Rig) MapFilled(mem cl.Mem, size int) []byte {
	bytes, event, err := r.Queue.Map(mem, cl.MapRead|cl.MapWrite, 0, size, nil)
	if r.Wait(r.Event(event, err)); r.Err != nil {
		return nil
	}
	for rest := bytes; len(rest) > 0; {
		rest = rest[copy(rest, r.pattern):]
	}
	return bytes
}

// Pinned returns filled host memory that the device transfers at full rate.
func (r *Rig) Pinned(size int) []byte {
	mem := r.Buffer(cl.MemAllocHostPtr, size)
	bytes := r.MapFilled(mem, size)
	r.own(func() error { r.Wait(r.Event(r.Queue.Unmap(mem, bytes, nil))); return nil }, r.Err)
	return bytes
}

// Kernel builds source, past flowrun's cache, and returns one of its kernels.
func (r *Rig) Kernel(source, name string) cl.Kernel {
	program, err := r.Device.Context.NewProgram(source)
	r.own(program.Release, err)
	r.Check(program.Build(r.Device.Handle, ""))
	kernel, err := program.Kernel(name)
	r.own(kernel.Release, err)
	return kernel
}

// Event returns a command's event, which the caller releases.
func (r *Rig) Event(e cl.Event, err error) cl.Event {
	r.Check(err)
	return e
}

// Forget releases a command's event.
func (r *Rig) Forget(e cl.Event, err error) { r.Check(errors.Join(err, e.Release())) }

// Wait waits for an event and releases it. Zero is no event.
func (r *Rig) Wait(e cl.Event) {
	if e != 0 {
		r.Forget(e, e.Wait())
	}
}

// Launch queues a kernel whose arguments are an input and an output.
func (r *Rig) Launch(k cl.Kernel, out, in cl.Mem, items int) {
	r.Check(errors.Join(k.SetMem(0, in), k.SetMem(1, out)))
	r.Forget(r.Queue.Launch(k, cl.Range{Global: [3]int{items}}, nil))
}

// Rate runs steps for about d and returns how many end in a second. Each queues
// work in one of depth slots, and returns the events that free the slot.
func (r *Rig) Rate(d time.Duration, depth int, step func(slot int) [2]cl.Event) float64 {
	pass := func(d time.Duration) float64 {
		pending, began, n := make([][2]cl.Event, depth), time.Now(), 0
		for ; r.Err == nil && (n < depth || time.Since(began) < d); n++ {
			r.Wait(pending[n%depth][0])
			r.Wait(pending[n%depth][1])
			pending[n%depth] = step(n % depth)
		}
		for _, events := range pending {
			r.Wait(events[0])
			r.Wait(events[1])
		}
		return float64(n) / time.Since(began).Seconds()
	}
	pass(0) // the driver compiles and allocates on first use
	return pass(d)
}
