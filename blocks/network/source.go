package network

import (
	"errors"

	"github.com/flowrun/flowrun/blocks/internal/live"
	"github.com/flowrun/flowrun/flow"
)

// source is what the sources share. They add their parameters, Setup and Open.
type source struct {
	address string      // completed
	config  live.Config // as of the latest Setup

	out      *flow.Output
	receiver *live.Receiver
	release  func() error
}

// declare states the stream, which no sender describes.
func (s *source) declare(setup *flow.Setup, address string, config live.Config) (err error) {
	s.config = config
	s.address, err = hostPort(address)
	if err == nil && config.Type == 0 {
		err = &flow.Error{Param: "format", Message: "a socket does not tell its item type", Hint: "state the sender's, as in format: cf32"}
	}
	setup.Out[0] = flow.Stream{Type: config.Type, Rate: config.Tuning.Rate, Frequency: config.Tuning.Frequency}
	setup.Pace = config.Tuning.Rate
	return errors.Join(err, live.CheckBuffer(config.Buffer, config.Type))
}

// receive starts to move a device's items to out. release closes the device, at once after an error.
func (s *source) receive(env *flow.Env, out *flow.Output, device live.Device, release func() error) (err error) {
	s.out, s.release = out, release
	if s.receiver, err = live.Start(env, device, s.config); err != nil {
		return errors.Join(err, release())
	}
	s.receiver.Drain(env)
	return nil
}

// Work passes on any change of tuning, and reads the next items.
func (s *source) Work(env *flow.Env) error { return s.receiver.Work(env, s.out, s.config.Tuning) }

// Flush gives what had been received when the run was stopped.
func (s *source) Flush(*flow.Env) error { return s.receiver.Flush(s.out) }

// Close closes the socket.
func (s *source) Close() error {
	s.receiver.Close()
	return s.release()
}
