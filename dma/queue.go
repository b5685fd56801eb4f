package dma

import (
	"errors"
	"sync"

	"github.com/flowrun/flowrun/cl"
	"github.com/flowrun/flowrun/internal/clhook"
)

// Observer hears what happens on a queue after its calls have returned.
type Observer interface {
	// Pending is told +1 when the host starts to wait for a command, and -1
	// after everything that waited has been woken.
	Pending(delta int)
	// Failed reports a command that failed, or that could not be queued.
	Failed(err error)
}

// Queue runs commands on a device in order. No method waits for the device
// except Finish and Close, and all may be called from any goroutine.
type Queue struct {
	device   *Device
	queue    cl.Queue
	observer Observer
	waiter   waiter

	mu        sync.Mutex
	waits     []cl.Event // what the next command must wait for
	last      cl.Event   // the newest command
	unflushed bool
}

// NewQueue returns an in-order queue.
func (d *Device) NewQueue(observer Observer) (*Queue, error) {
	queue, err := d.Context.NewQueue(d.Handle, 0)
	if err != nil {
		return nil, err
	}
	q := &Queue{device: d, queue: queue, observer: observer}
	q.waiter.start(q)
	return q, nil
}

// Device returns the queue's device.
func (q *Queue) Device() *Device { return q.device }

// Enqueue queues any one command. command passes wait on to OpenCL and
// returns the command's event, which the queue then owns.
func (q *Queue) Enqueue(command func(queue cl.Queue, wait []cl.Event) (cl.Event, error)) error {
	q.mu.Lock()
	defer q.mu.Unlock()
	if delay := clhook.Delay(uintptr(q.device.Context)); delay != 0 {
		q.waits = append(q.waits, cl.Event(delay))
	}
	event, err := command(q.queue, q.waits)
	if err != nil {
		return err
	}
	err = errors.Join(q.dropWaits(), q.last.Release())
	q.last, q.unflushed = event, true
	return err
}

func (q *Queue) dropWaits() (err error) {
	for _, event := range q.waits {
		err = errors.Join(err, event.Release())
	}
	q.waits = q.waits[:0]
	return err
}

// Launch queues a kernel whose arguments are set.
func (q *Queue) Launch(kernel cl.Kernel, over cl.Range) error {
	return q.Enqueue(func(queue cl.Queue, wait []cl.Event) (cl.Event, error) {
		return queue.Launch(kernel, over, wait)
	})
}

// Copy queues a copy of src to dst, within the device. They must not overlap.
func (q *Queue) Copy(dst, src View) error {
	return q.Enqueue(func(queue cl.Queue, wait []cl.Event) (cl.Event, error) {
		return queue.Copy(dst.Mem, dst.Offset, src.Mem, src.Offset, src.Size, wait)
	})
}

var zeroByte = []byte{0}

// Zero queues the clearing of dst, on the device.
func (q *Queue) Zero(dst View) error {
	return q.Enqueue(func(queue cl.Queue, wait []cl.Event) (cl.Event, error) {
		return queue.Fill(dst.Mem, dst.Offset, dst.Size, zeroByte, wait)
	})
}

// Upload queues a transfer from the host's src to the device's dst. src must
// stay as it is until the transfer is done: see [Chunk.ReleaseOn].
func (q *Queue) Upload(dst, src View) error {
	return q.Enqueue(func(queue cl.Queue, wait []cl.Event) (cl.Event, error) {
		return queue.Write(dst.Mem, dst.Offset, src.Bytes, wait)
	})
}

// Download queues a transfer from the device's src to the host's dst.
func (q *Queue) Download(dst, src View) error {
	return q.Enqueue(func(queue cl.Queue, wait []cl.Event) (cl.Event, error) {
		return queue.Read(src.Mem, src.Offset, dst.Bytes[:src.Size], wait)
	})
}

// Await orders the queue's later commands behind the writing of c.
func (q *Queue) Await(c *Chunk) error {
	if c.written == 0 || c.pool.Queue == q {
		return nil
	}
	// OpenCL lets a queue wait for another's event only once that is flushed.
	if err := c.pool.Queue.Flush(); err != nil {
		return err
	}
	if err := c.written.Retain(); err != nil {
		return err
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	q.waits = append(q.waits, c.written)
	return nil
}

// newest returns a reference to the newest command's event, or 0 if none.
func (q *Queue) newest() (cl.Event, error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.last == 0 {
		return 0, nil
	}
	if err := q.last.Retain(); err != nil {
		return 0, err
	}
	return q.last, nil
}

// Then has f called, from another goroutine, once the commands queued so far
// are done. It must not wait for anything.
func (q *Queue) Then(f func()) { q.waiter.add(nil, func(*Chunk) { f() }) }

// Flush hands the queued commands to the device.
func (q *Queue) Flush() error {
	q.mu.Lock()
	defer q.mu.Unlock()
	if !q.unflushed {
		return nil
	}
	q.unflushed = false
	return q.queue.Flush()
}

// Finish waits until the queued commands are done, and with them everything
// that was waiting for one.
func (q *Queue) Finish() error {
	q.waiter.add(nil, nil)
	q.waiter.drain()
	return q.queue.Finish()
}

// Close finishes and releases the queue.
func (q *Queue) Close() error {
	err := q.Finish()
	q.waiter.stop()
	return errors.Join(err, q.dropWaits(), q.last.Release(), q.queue.Release())
}

func (q *Queue) report(err error) {
	if err != nil {
		q.observer.Failed(err)
	}
}
