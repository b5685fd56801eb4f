package app

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/flowrun/flowrun/flow"
)

// ErrClosed is the error of giving more to a source that has been closed, by
// the program or by the end of the run.
var ErrClosed = errors.New("app: the source is closed")

// monitor guards what a block shares with the program. Unlike a sync.Cond, it
// can be waited for together with channels.
type monitor struct {
	sync.Mutex
	changed chan struct{} // nil while nobody waits
	closed  bool
}

func (m *monitor) signal() {
	if m.changed != nil {
		close(m.changed)
		m.changed = nil
	}
}

// wait unlocks until the next signal, and reports whether that came first.
func (m *monitor) wait(ctx context.Context, hurry <-chan struct{}, timeout <-chan time.Time) bool {
	if m.changed == nil {
		m.changed = make(chan struct{})
	}
	changed := m.changed
	m.Unlock()
	defer m.Lock()
	select {
	case <-changed:
		return true
	case <-ctx.Done():
	case <-hurry:
	case <-timeout:
	}
	return false
}

// await waits until ready holds or the block is closed.
func (m *monitor) await(ctx context.Context, ready func() bool) error {
	for ctx.Err() == nil && !ready() && !m.closed {
		m.wait(ctx, nil, nil)
	}
	return ctx.Err()
}

// hold is a sink's wait for the program. It gives up when the run needs the
// sink to drain, since the program may be the one that is waiting for that.
func (m *monitor) hold(env *flow.Env, waiting func() bool) {
	for waiting() && !m.closed {
		if !m.wait(env.Context, env.Hurry, nil) {
			return
		}
	}
}

func (m *monitor) close() error {
	m.Lock()
	defer m.Unlock()
	m.closed = true
	m.signal()
	return nil
}

func notMade(constructor string) error {
	return &flow.Error{Message: "it was written as a literal", Hint: "make it with app." + constructor}
}
