package service

import (
	"errors"
	"io"
	"sync"

	"github.com/flowrun/flowrun/cl"
)

// Queue is a device's one queue for such commands.
type Queue struct {
	context cl.Context
	device  cl.Device

	mu    sync.Mutex
	queue cl.Queue // made when first needed
}

type key struct{}

// Of returns a device's queue. shared is the device's method of that name.
func Of(shared func(any, func() io.Closer) io.Closer, context cl.Context, device cl.Device) *Queue {
	return shared(key{}, func() io.Closer { return &Queue{context: context, device: device} }).(*Queue)
}

// Close is called when the device closes.
func (s *Queue) Close() error { return s.queue.Release() }

// Run queues one command, and waits for it.
func (s *Queue) Run(command func(cl.Queue) (cl.Event, error)) (err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.queue == 0 {
		if s.queue, err = s.context.NewQueue(s.device, 0); err != nil {
			return err
		}
	}
	event, err := command(s.queue)
	if err != nil {
		return err
	}
	return errors.Join(event.Wait(), event.Release())
}

// Claim has the device set a buffer's memory aside now. A GPU's driver would
// do that at its first use, and so fail in the middle of a stream.
func (s *Queue) Claim(mem cl.Mem, flags cl.MigrateFlags) error {
	return s.Run(func(q cl.Queue) (cl.Event, error) { return q.Migrate([]cl.Mem{mem}, flags, nil) })
}
