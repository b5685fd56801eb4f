package sanitize

import (
	"context"
	"errors"

	"github.com/flowrun/flowrun/dma"
	"github.com/flowrun/flowrun/flow"
)

// Wrap returns what build makes: as it is, unless a [Session] is attached to
// ctx. files are those that the block reads.
func Wrap(ctx context.Context, node *flow.Node, files []string, build func() (flow.Launcher, error)) (flow.Launcher, error) {
	inner, err := build()
	s, attached := ctx.Value(sessionKey{}).(*Session)
	if err != nil || !attached {
		return inner, err
	}
	return &launcher{Launcher: inner, session: s, index: s.enrol(block{node, files}), build: build}, nil
}

type launcher struct {
	flow.Launcher
	session *Session
	index   int
	build   func() (flow.Launcher, error)
	steps   int // of the last launch
}

// Launch waits for the work, so that the log says whose it was.
func (l *launcher) Launch(launch *flow.Launch) error {
	// A launcher may keep buffers of its own from a launch of another size.
	if l.steps != 0 && l.steps != launch.Steps {
		fresh, err := l.build()
		if err != nil {
			return err
		}
		l.Release()
		l.Launcher = fresh
	}
	l.steps = launch.Steps

	l.session.turn.Lock()
	defer l.session.turn.Unlock()
	if err := l.session.mark(l.index); err != nil {
		return err
	}
	c := copies{queue: launch.Queue}
	exact := *launch
	exact.In, exact.Out = c.of(launch.In), c.of(launch.Out)
	err := c.err
	if err == nil {
		err = l.Launcher.Launch(&exact)
	}
	for i := 0; i < len(exact.Out) && err == nil; i++ {
		err = launch.Queue.Copy(launch.Out[i], exact.Out[i])
	}
	return errors.Join(err, launch.Queue.Finish(), c.release(), l.session.mark(0))
}

// copies are views, each in a buffer of its own size.
type copies struct {
	queue   *dma.Queue
	buffers []dma.Buffer
	err     error
}

func (c *copies) of(views []dma.View) (exact []dma.View) {
	for _, view := range views {
		buffer, err := c.queue.Device().NewBuffer(view.Size)
		if err == nil {
			err = c.queue.Copy(buffer.View, view)
		}
		c.buffers, c.err, exact = append(c.buffers, buffer), errors.Join(c.err, err), append(exact, buffer.View)
	}
	return exact
}

func (c *copies) release() (err error) {
	for i := range c.buffers {
		err = errors.Join(err, c.buffers[i].Release())
	}
	return err
}
