package dma

import (
	"errors"
	"time"

	"github.com/flowrun/flowrun/cl"
)

// Watcher is told when a command began, by the host's clock, and how long the
// device took over it. It is called from another goroutine, and must not wait.
type Watcher func(began time.Time, took time.Duration)

// Watch has w told of the commands queued from now on, in the place of the
// watcher that it returns. A nil w is none.
func (q *Queue) Watch(w Watcher) (previous Watcher) {
	q.mu.Lock()
	defer q.mu.Unlock()
	previous, q.watcher = q.watcher, w
	return previous
}

// skipsEvent reports whether the next command needs no event. The lock is held.
func (q *Queue) skipsEvent() bool { return q.mode&FewEvents != 0 && q.watcher == nil }

// chooseQueue sends watched commands to an OpenCL queue that keeps times, which
// slows every command on it, and keeps the order by an event. The lock is held.
func (q *Queue) chooseQueue() (err error) {
	queue, flags := &q.plain, cl.QueueFlags(0)
	if q.watcher != nil || q.mode&Timed != 0 {
		queue, flags = &q.timed, cl.QueueProfiling
	}
	if *queue == 0 {
		if *queue, err = q.device.Context.NewQueue(q.device.Handle, flags); err != nil {
			return err
		}
	}
	if q.queue == *queue {
		return nil
	}
	before, err := q.retainNewest()
	if before != 0 {
		q.waits, err = append(q.waits, before), q.queue.Flush()
	}
	if err == nil {
		q.queue = *queue
	}
	return err
}

func (q *Queue) finish() (err error) {
	q.mu.Lock()
	queues := [...]cl.Queue{q.plain, q.timed}
	q.mu.Unlock()
	for _, queue := range queues {
		if queue != 0 {
			err = errors.Join(err, queue.Finish())
		}
	}
	return err
}

// follow takes the event of a new command, which may be 0. The lock is held.
func (q *Queue) follow(event cl.Event) error {
	err := q.dropLast()
	q.commandLog.queued = true
	if q.last, q.eventless, q.unflushed = event, event == 0, true; !q.eventless {
		q.releaseDeferred(nil)
	}
	return err
}

// mark gives the newest command an event, if it has none. The lock is held.
func (q *Queue) mark() error {
	if !q.eventless {
		return nil
	}
	event, err := q.queue.Marker(nil)
	if err != nil {
		q.releaseDeferred(err)
		return err
	}
	return q.follow(event)
}

// newest returns a reference to the newest command's event, or 0 if none.
func (q *Queue) newest() (cl.Event, error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.retainNewest()
}

func (q *Queue) retainNewest() (cl.Event, error) {
	if err := q.mark(); err != nil || q.last == 0 {
		return 0, err
	}
	if err := q.last.Retain(); err != nil {
		return 0, err
	}
	return q.last, nil
}

// await gives the waiter something to do after the newest command. The lock is held.
func (q *Queue) await(c completion) {
	if c.err == nil {
		c.event, c.err = q.retainNewest()
	}
	q.waiter.push(c)
}

// after calls then(chunk) once the commands queued so far are done.
func (q *Queue) after(chunk *Chunk, then func(*Chunk)) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.await(completion{chunk: chunk, then: then})
}

// deferRelease has c released with the next event, which is as a rule its download's,
// unless the newest command has one of its own. Flush makes one if need be.
func (q *Queue) deferRelease(c *Chunk) bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.eventless {
		q.observer.Pending(+1)
		q.deferred = append(q.deferred, c)
	}
	return q.eventless
}

func (q *Queue) releaseDeferred(failure error) {
	for _, c := range q.deferred {
		q.await(completion{chunk: c, then: (*Chunk).Release, err: failure})
		q.observer.Pending(-1)
	}
	q.deferred = q.deferred[:0]
}

// tell gives a watcher its command's times. Only differences between the
// device's readings are used, since its clock has an origin of its own.
func (w *waiter) tell(c completion) error {
	times, err := c.event.Times()
	if errors.Is(err, cl.ProfilingInfoNotAvailable) { // some drivers time only some commands
		return nil
	} else if err != nil {
		return err
	}
	began := c.queued.Add(time.Duration(max(0, int64(times.Started-times.Queued))))
	if began.Before(w.ended) {
		began = w.ended
	}
	took := time.Duration(max(0, int64(times.Ended-times.Started)))
	w.ended = began.Add(took)
	c.watcher(began, took)
	return nil
}
