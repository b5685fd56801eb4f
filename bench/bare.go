package main

import (
	"errors"
	"slices"
	"time"

	"github.com/flowrun/flowrun/cl"
	"github.com/flowrun/flowrun/dma"
	"github.com/flowrun/flowrun/flow"
)

// bare is OpenCL with no runtime above it, for ceilings and baselines. It
// keeps its first error, so that the loops read as they would in C.
type bare struct {
	device *dma.Device
	queue  cl.Queue
	err    error
	undo   []func() error
}

func (b *bench) newBare() *bare {
	r := &bare{device: b.device}
	r.queue = r.newQueue()
	return r
}

func (r *bare) check(err error) {
	if r.err == nil {
		r.err = err
	}
}

func (r *bare) own(release func() error, err error) {
	if r.check(err); err == nil {
		r.undo = append(r.undo, release)
	}
}

func (r *bare) close() {
	for _, undo := range slices.Backward(r.undo) {
		_ = undo() // the figures are already taken
	}
}

func (r *bare) newQueue() cl.Queue {
	q, err := r.device.Context.NewQueue(r.device.Handle, 0)
	r.own(q.Release, err)
	return q
}

func (r *bare) buffer(flags cl.MemFlags, size int) cl.Mem {
	mem, err := r.device.Context.NewBuffer(cl.MemReadWrite|flags, size, nil)
	r.own(mem.Release, err)
	return mem
}

// mapNoise maps all of mem and fills it.
func (r *bare) mapNoise(mem cl.Mem, size int) []byte {
	bytes, event, err := r.queue.Map(mem, cl.MapRead|cl.MapWrite, 0, size, nil)
	if r.wait(r.event(event, err)); r.err != nil {
		return nil
	}
	for block, rest := noise(flow.CF32, noiseItems), bytes; len(rest) > 0; {
		rest = rest[copy(rest, block):]
	}
	return bytes
}

func (r *bare) pinned(size int) []byte {
	mem := r.buffer(cl.MemAllocHostPtr, size)
	bytes := r.mapNoise(mem, size)
	r.own(func() error { r.wait(r.event(r.queue.Unmap(mem, bytes, nil))); return nil }, r.err)
	return bytes
}

func (r *bare) kernel(source, name string) cl.Kernel {
	program, err := r.device.Context.NewProgram(source)
	r.own(program.Release, err)
	r.check(program.Build(r.device.Handle, ""))
	kernel, err := program.Kernel(name)
	r.own(kernel.Release, err)
	return kernel
}

func (r *bare) event(e cl.Event, err error) cl.Event {
	r.check(err)
	return e
}

func (r *bare) forget(e cl.Event, err error) { r.check(errors.Join(err, e.Release())) }

func (r *bare) wait(e cl.Event) {
	if e != 0 {
		r.forget(e, e.Wait())
	}
}

func (r *bare) launch(k cl.Kernel, out, in cl.Mem, items int) {
	r.check(errors.Join(k.SetMem(0, in), k.SetMem(1, out)))
	r.forget(r.queue.Launch(k, cl.Range{Global: [3]int{items}}, nil))
}

// loop is a side that gives items a second. Each step queues one chunk of
// size bytes in one of depth slots, and returns the events that free the slot.
func (r *bare) loop(size, depth int, step func(slot int) [2]cl.Event) side {
	pass := func(d time.Duration) float64 {
		pending, began, n := make([][2]cl.Event, depth), time.Now(), 0
		for ; r.err == nil && (n < depth || time.Since(began) < d); n++ {
			r.wait(pending[n%depth][0])
			r.wait(pending[n%depth][1])
			pending[n%depth] = step(n % depth)
		}
		for _, events := range pending {
			r.wait(events[0])
			r.wait(events[1])
		}
		return float64(n*size/sampleSize) / time.Since(began).Seconds()
	}
	return func(d time.Duration) (float64, error) {
		pass(0) // the driver compiles and allocates on first use
		rate := pass(d)
		return rate, r.err
	}
}

// twoWay uploads and downloads at once, between pinned and device memory.
func (r *bare) twoWay(most int) func(size int) side {
	const depth = 4
	back, src, dst := r.newQueue(), r.pinned(depth*most), r.pinned(depth*most)
	up, down := r.buffer(0, depth*most), r.buffer(0, depth*most)
	return func(size int) side {
		return r.loop(size, depth, func(slot int) [2]cl.Event {
			at := slot * size
			events := [2]cl.Event{
				r.event(r.queue.Write(up, at, src[at:at+size], nil)),
				r.event(back.Read(down, at, dst[at:at+size], nil)),
			}
			r.check(errors.Join(r.queue.Flush(), back.Flush()))
			return events
		})
	}
}

// blocking uploads a chunk once, and waits for each kernel's output to be
// read back before it launches the next.
func (r *bare) blocking(most int) func(size int) side {
	k, src, dst := r.kernel(rotate, "rotate_item"), r.pinned(most), r.pinned(most)
	mem := [2]cl.Mem{r.buffer(0, most), r.buffer(0, most)}
	return func(size int) side {
		return r.loop(size, 1, func(int) (none [2]cl.Event) {
			r.forget(r.queue.Write(mem[0], 0, src[:size], nil))
			for i := range chainLength {
				r.launch(k, mem[1-i%2], mem[i%2], size/sampleSize)
				r.wait(r.event(r.queue.Read(mem[1-i%2], 0, dst[:size], nil)))
			}
			return none
		})
	}
}

// mapped is the chain as one writes it for a device that shares the host's
// memory: no copies, two scratch buffers that stay in cache, and the next
// chunk queued while this one runs.
func (r *bare) mapped(most int) func(size int) side {
	const depth = 2
	k, scratch := r.kernel(rotate, "rotate_item"), [2]cl.Mem{r.buffer(0, most), r.buffer(0, most)}
	var in, out [depth]cl.Mem
	for i := range depth {
		in[i], out[i] = r.buffer(cl.MemAllocHostPtr, most), r.buffer(cl.MemAllocHostPtr, most)
		r.wait(r.event(r.queue.Unmap(in[i], r.mapNoise(in[i], most), nil)))
	}
	visit := func(mem cl.Mem, flags cl.MapFlags, size int) cl.Event {
		bytes, event, err := r.queue.Map(mem, flags, 0, size, nil)
		r.forget(event, err)
		return r.event(r.queue.Unmap(mem, bytes, nil))
	}
	return func(size int) side {
		return r.loop(size, depth, func(slot int) [2]cl.Event {
			r.forget(visit(in[slot], cl.MapWrite, size), nil)
			for i, from := 0, in[slot]; i < chainLength; i++ {
				to := scratch[i%2]
				if i == chainLength-1 {
					to = out[slot]
				}
				r.launch(k, to, from, size/sampleSize)
				from = to
			}
			done := visit(out[slot], cl.MapRead, size)
			r.check(r.queue.Flush())
			return [2]cl.Event{done}
		})
	}
}

// deviceCopy copies within the device, too much at a time for its caches.
func (r *bare) deviceCopy() side {
	const size = 256 << 20
	src, dst := r.buffer(0, size), r.buffer(0, size)
	block := r.pinned(noiseItems * sampleSize)
	for at := 0; at < size && r.err == nil; at += len(block) {
		r.forget(r.queue.Write(src, at, block, nil))
	}
	return r.loop(size, 4, func(int) [2]cl.Event {
		done := r.event(r.queue.Copy(dst, 0, src, 0, size, nil))
		r.check(r.queue.Flush())
		return [2]cl.Event{done}
	})
}
