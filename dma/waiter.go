package dma

import (
	"errors"
	"runtime"
	"sync"
	"time"

	"github.com/flowrun/flowrun/cl"
	"github.com/flowrun/flowrun/internal/fifo"
)

// waiter is the one goroutine that waits for a queue's events, so that no
// other has to. The queue is in order, so the oldest event is the next to end.
type waiter struct {
	queue   *Queue
	mu      sync.Mutex
	changed sync.Cond
	list    fifo.Queue[completion]
	stopped bool
	done    chan struct{}
}

type completion struct {
	event cl.Event
	chunk *Chunk
	then  func(*Chunk)
}

func (w *waiter) start(q *Queue) {
	w.queue, w.changed.L, w.done = q, &w.mu, make(chan struct{})
	go w.run()
}

// add calls then(chunk) once the commands queued so far are done.
func (w *waiter) add(chunk *Chunk, then func(*Chunk)) {
	event, err := w.queue.newest()
	if err != nil { // with no event to wait for, wait for everything
		w.queue.report(errors.Join(err, w.queue.queue.Finish()))
	}
	w.queue.observer.Pending(+1)
	w.mu.Lock()
	w.list.Push(completion{event, chunk, then})
	w.mu.Unlock()
	w.changed.Broadcast()
}

func (w *waiter) run() {
	defer close(w.done)
	w.mu.Lock()
	defer w.mu.Unlock()
	for {
		for w.list.Len() == 0 {
			if w.stopped {
				return
			}
			w.changed.Wait()
		}
		next := *w.list.At(0)
		w.mu.Unlock()
		w.complete(next)
		w.mu.Lock()
		if w.list.Pop(); w.list.Len() == 0 {
			w.changed.Broadcast()
		}
	}
}

func (w *waiter) complete(c completion) {
	q := w.queue
	if c.event != 0 {
		if err := w.wait(c.event); err != nil {
			// The device may still be using the chunk, and its contents are
			// not to be trusted: say so before anyone is woken.
			q.report(errors.Join(err, q.queue.Finish()))
		}
		q.report(c.event.Release())
	}
	if c.then != nil {
		c.then(c.chunk)
	}
	q.observer.Pending(-1)
}

// A GPU driver's own wait spins a core for as long as the command takes, and
// its callbacks come tens of microseconds late. So poll for about the length
// of a transfer, and then sleep for a small share of the time waited so far.
const (
	pollFor      = 300 * time.Microsecond
	sleepShare   = 16
	longestSleep = 2 * time.Millisecond
)

func (w *waiter) wait(event cl.Event) error {
	if err := w.queue.Flush(); err != nil {
		return err
	}
	if w.queue.device.IsCPU() { // polling would take a core from the kernels
		return event.Wait()
	}
	for start := time.Now(); ; {
		status, err := event.Status()
		if err != nil || status == cl.Complete {
			return err
		}
		if waited := time.Since(start); waited < pollFor {
			runtime.Gosched()
		} else {
			nap(min(waited/sleepShare, longestSleep))
		}
	}
}

func (w *waiter) drain() {
	w.mu.Lock()
	defer w.mu.Unlock()
	for w.list.Len() > 0 {
		w.changed.Wait()
	}
}

func (w *waiter) stop() {
	w.mu.Lock()
	w.stopped = true
	w.mu.Unlock()
	w.changed.Broadcast()
	<-w.done
}
