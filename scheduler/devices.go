package scheduler

import (
	"errors"
	"sync"

	"github.com/flowrun/flowrun/dma"
)

// Devices keeps OpenCL devices open from one run to the next, so that many
// runs, in turn or at once, share one context and build each program once. The
// zero value is ready for [Options].
type Devices struct {
	mu        sync.Mutex
	opened    map[string]*dma.Device
	users     int        // runs that have not released what they made
	closing   bool       // the last of them closes the devices
	measuring sync.Mutex // runs that start together must not time one another
}

func (s *Devices) open(d dma.Description) (*dma.Device, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if device := s.opened[d.ID]; device != nil {
		return device, nil
	}
	device, err := dma.Open(d)
	if err != nil {
		return nil, err
	}
	if s.opened == nil {
		s.opened = map[string]*dma.Device{}
	}
	s.opened[d.ID] = device
	return device, nil
}

func (s *Devices) join() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.users++
}

func (s *Devices) leave(closing bool) (err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.users, s.closing = s.users-1, s.closing || closing; s.users > 0 || !s.closing {
		return nil
	}
	for _, device := range s.opened {
		err = errors.Join(err, device.Close())
	}
	s.opened, s.closing = nil, false
	return err
}

// Close releases the devices, as soon as no run and no kernel that one left
// running uses them. It does not wait for that.
func (s *Devices) Close() error {
	s.join()
	return s.leave(true)
}
