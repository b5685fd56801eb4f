package sanitize

import (
	"errors"

	"github.com/flowrun/flowrun/dma"
	"github.com/flowrun/flowrun/flow"
)

// Wrap is a scheduler's WrapLauncher under which runs are checked.
func (s *Session) Wrap(node *flow.Node, files []string, build func() (flow.Launcher, error)) (flow.Launcher, error) {
	inner, err := build()
	if err != nil {
		return nil, err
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
	launch.Then = exact.Then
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
