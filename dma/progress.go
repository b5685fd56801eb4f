package dma

import (
	"errors"
	"slices"

	"github.com/flowrun/flowrun/cl"
)

// commandLog says whose the latest commands were, so that one that never ends can
// be traced. It keeps the events that the queue would release, a little longer,
// and so adds no OpenCL call.
type commandLog struct {
	turns  [64]turn // a ring
	taken  int      // turns ever put in it
	owner  any      // of the commands since the newest turn
	exact  bool     // they are to end with an event
	queued bool     // there are some
	kept   bool     // the queue's last event belongs to the newest turn
}

// turn is one owner's run of commands. Its event may be 0.
type turn struct {
	owner any
	event cl.Event
}

// SetOwner says whose the commands are from now on. If exact is set, even a FewEvents
// queue can tell them from those before and after, at the cost of two markers.
func (q *Queue) SetOwner(owner any, exact bool) (err error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	t := &q.commandLog
	if exact || t.exact {
		err = q.mark()
	}
	if t.queued {
		oldest := &t.turns[t.taken%len(t.turns)]
		err = errors.Join(err, oldest.event.Release())
		*oldest, t.taken, t.queued, t.kept = turn{t.owner, q.last}, t.taken+1, false, true
	}
	t.owner, t.exact = owner, exact
	return err
}

// dropLast lets go of the newest command's event. The lock is held.
func (q *Queue) dropLast() error {
	last, kept := q.last, q.commandLog.kept
	if q.last, q.commandLog.kept = 0, false; kept {
		return nil
	}
	return last.Release()
}

func (q *Queue) dropLog() error {
	q.mu.Lock()
	defer q.mu.Unlock()
	err := q.dropLast()
	for _, turn := range q.commandLog.turns {
		err = errors.Join(err, turn.event.Release())
	}
	q.commandLog = commandLog{}
	return err
}

// Waiting reports whether the host is waiting for a command, and how many such
// waits have ended. It never calls the driver, nor waits for a call.
func (q *Queue) Waiting() (waiting bool, ended int) {
	w := &q.waiter
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.list.Len() > 0, w.completed
}

// Progress is how far a queue has come.
type Progress struct {
	Done bool // it has no command left
	// Turn grows as the device goes from one owner's commands to the next's.
	Turn int
	// Owners are those who may have the oldest command that is not done. Nil
	// means any of them.
	Owners  []any
	Running bool // the driver says that the device has begun it
}

// Progress asks the driver, so it is for a queue that seems to be stuck.
func (q *Queue) Progress() (h Progress) {
	q.mu.Lock()
	defer q.mu.Unlock()
	t := &q.commandLog
	oldest, end := max(0, t.taken-len(t.turns)), t.taken
	if t.queued {
		end++
	}
	for h.Turn = end; h.Turn > oldest; h.Turn-- {
		before := turn{t.owner, q.last}
		if h.Turn <= t.taken {
			before = t.turns[(h.Turn-1)%len(t.turns)]
		}
		if before.event != 0 {
			status, err := before.event.Status()
			if err != nil || status == cl.Complete {
				break
			}
			h.Owners, h.Running = nil, status == cl.Running
		}
		if before.owner != nil && !slices.Contains(h.Owners, before.owner) {
			h.Owners = append(h.Owners, before.owner)
		}
	}
	if h.Done = h.Turn == end; h.Turn == oldest && oldest > 0 {
		h.Owners = nil
	}
	return h
}
