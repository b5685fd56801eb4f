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

// Close releases the devices. Every run that uses them must be done.
func (s *Devices) Close() (err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, device := range s.opened {
		err = errors.Join(err, device.Close())
	}
	s.opened = nil
	return err
}
