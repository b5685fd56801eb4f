package cluster

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/flowrun/flowrun/flow"
)

// member is a part as its controller sees it.
type member struct {
	silence
	run   *Run
	name  string // of its node
	info  *Info  // nil for the controller's own
	local *part  // nil for a node's
	given flow.Graph

	reachable context.Context // ends, with the cause, when the node is given up
	lose      context.CancelCauseFunc
	met       atomic.Bool // the node knows of the run
	ended     chan struct{}

	mu     sync.Mutex
	status status
}

func (m *member) call(ctx context.Context, q *request) (a *reply, err error) {
	if m.local != nil {
		a = m.local.handle(ctx, q)
		return a, fromFaults(a.Faults, here)
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	defer context.AfterFunc(m.reachable, func() { cancel(context.Cause(m.reachable)) })()
	if q.Run = m.run.id; !m.met.Load() {
		q.Patience = m.run.options.Patience
	}
	if a, err = ask(ctx, m.run.bus, nodeSubject+m.info.ID, q); err != nil {
		return nil, err
	}
	if m.heard(); a.Gone {
		err = fmt.Errorf("%s has given the run up: it was stopped, or out of touch for %s", called(m.name), m.run.options.Patience)
		m.lose(err)
		return nil, err
	}
	m.met.Store(true)
	return a, fromFaults(a.Faults, m.name)
}

// guard gives the node up when it has been silent for too long.
func (m *member) guard(ctx context.Context) {
	patience := m.run.options.Patience
	err := m.watch(ctx, m.run.bus, patience, m.info.Server)
	if errors.Is(err, errSilent) {
		err = &flow.Error{
			Message: fmt.Sprintf("%s has died, or is cut off: it has not answered for %s", called(m.name), patience),
			Hint:    "--node-timeout waits longer for a link that comes back",
		}
	}
	if err != nil {
		m.lose(err)
	}
}

// follow polls the part until ctx ends, also once it is done: its last frames
// may be still to send. Each poll repeats what the controller wants, so no
// order can be lost.
func (m *member) follow(ctx context.Context) {
	end := sync.OnceFunc(func() { close(m.ended) })
	defer end()
	for done := false; ctx.Err() == nil; {
		s, err := m.poll(ctx, !done)
		if m.reachable.Err() != nil && ctx.Err() == nil {
			m.run.sever(context.Cause(m.reachable))
			return
		}
		if done = s.Done; done {
			end()
		}
		if done || err != nil {
			select {
			case <-ctx.Done():
			case <-time.After(heartbeat):
			}
		}
	}
}

func (m *member) poll(ctx context.Context, wait bool) (status, error) {
	r := m.run
	a, err := m.call(ctx, &request{Verb: statusVerb, Wait: wait, Stop: r.stopping.Load(), Sever: r.severed.Load(), Logged: m.latest().Logged})
	if err != nil {
		return status{}, err
	}
	s := a.Status
	if s.Stopping {
		r.Stop()
	}
	r.fail(fromFaults(s.Faults, m.name))
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, record := range s.Log[max(0, len(s.Log)-max(0, s.Logged-m.status.Logged)):] {
		record.replay(r.options.Logger, m.name)
	}
	if s.Logged = max(s.Logged, m.status.Logged); !m.status.Done && (s.Plan != nil || m.status.Plan == nil) {
		m.status = s
	}
	m.status.Logged = s.Logged
	return s, nil
}

func (m *member) latest() status {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.status
}
