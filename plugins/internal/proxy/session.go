package proxy

import (
	"context"
	"errors"
	"os"
	"slices"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/plugins/internal/pb"
	"github.com/flowrun/flowrun/plugins/internal/process"
	"github.com/flowrun/flowrun/plugins/internal/wire"
)

// session is the process that runs one block.
type session struct {
	*worker
	process *process.Process
	bell    wire.Bell
	applied *pb.Config
	ended   bool

	context         context.Context // of the epoch
	epoch           uint64
	unwatch, unlive func() bool

	mapped      []mapping
	lastMapping uint64
	posted      []int // by port: messages that the plugin has, and has not taken
	warned      bool
}

func (w *worker) start() (*session, error) {
	file := w.kind.file
	if err := file.verify(w.options.SHA256); err != nil {
		return nil, err
	}
	p, err := process.Start(file.Path, w.opened.Log)
	if err != nil {
		return nil, err
	}
	s := &session{worker: w, process: p, bell: wire.Bell{Socket: p.Socket, Crowded: true}, posted: make([]int, len(w.states)), unwatch: func() bool { return false }}
	s.unlive = s.watch(w.opened.Context, 0)
	opened, err := process.Ask(p, w.options.HangTimeout, p.Open, &pb.Opening{Config: w.config, LatencyNs: int64(w.opened.Latency)})
	if err == nil {
		err = s.adopt(opened.Resolved)
	}
	if err != nil {
		if w.failures == 0 && w.opened.Context.Err() != nil {
			s.release()
			return nil, w.opened.Context.Err()
		}
		return nil, s.fail(err)
	}
	if opened.Spins {
		s.bell.Own, s.bell.Other = &p.Area.Host, &p.Area.Plugin
	}
	return s, nil
}

// adopt checks that the running block is what the plan was made for.
func (s *session) adopt(r *pb.Resolved) error {
	if len(r.GetFaults()) > 0 {
		return wire.DecodeFaults(r.Faults)
	}
	sameType := func(a, b *pb.Stream) bool { return a.Type == b.Type }
	if !samePorts(r.GetPorts(), s.ports) || !proto.Equal(r.GetShape(), s.resolved.Shape) || !slices.EqualFunc(r.GetOutputs(), s.resolved.Outputs, sameType) {
		return &flow.Error{Message: "the block's ports or shape are not those that were planned", Hint: "if the plugin has been rebuilt, start the run again"}
	}
	s.applied = s.config
	return nil
}

// watch passes the end of a context on to the plugin.
func (s *session) watch(ctx context.Context, epoch uint64) (stop func() bool) {
	p := s.process
	return context.AfterFunc(ctx, func() {
		_, _ = process.Ask(p, 0, p.Interrupt, &pb.Interruption{Epoch: epoch}) // a call finds out if it has died
	})
}

// call makes one call. After any error but the block's end, the process is gone.
func (s *session) call(ctx context.Context, operation uint64) error {
	p := s.process
	if s.applied != s.config {
		resolved, err := process.Ask(p, s.options.HangTimeout, p.Change, s.config)
		if err == nil {
			err = s.adopt(resolved)
		}
		if err != nil {
			return s.fail(err)
		}
	}
	if ctx != s.context {
		s.unwatch()
		s.epoch++
		s.context, s.unwatch = ctx, s.watch(ctx, s.epoch)
	}
	p.Area.Operation, p.Area.Epoch = operation, s.epoch
	if err := s.send(); err != nil {
		return s.fail(err)
	}
	if !s.bell.Spin() {
		if err := s.sleep(); err != nil {
			return s.fail(err)
		}
	}
	return s.receive()
}

// sleep waits for the reply. A source may take for ever, as long as its process
// answers and it has not been told to return.
func (s *session) sleep() error {
	const glance = 50 * time.Millisecond
	p, timeout := s.process, s.options.HangTimeout
	source := len(s.In) == 0 && (len(s.MessagesIn) == 0 || len(s.Out) > 0 && !s.resolved.Shape.Variable)
	for {
		patient := source && s.context.Err() == nil
		err := s.sleepFor(timeout)
		if errors.Is(err, os.ErrDeadlineExceeded) { // it may be this process that was stopped
			err = s.sleepFor(glance)
		}
		if !errors.Is(err, os.ErrDeadlineExceeded) {
			return err
		}
		if !patient {
			return process.Hang(timeout)
		}
		if _, err := process.Ask(p, timeout, p.Describe, &pb.Empty{}); err != nil {
			return err
		}
	}
}

func (s *session) sleepFor(timeout time.Duration) error {
	if timeout > 0 {
		if err := s.bell.Socket.SetReadDeadline(time.Now().Add(timeout)); err != nil {
			return err
		}
	}
	return s.bell.Sleep()
}

// fail ends the session, and names the plugin in the error.
func (s *session) fail(cause error) error {
	if joined, ok := cause.(interface{ Unwrap() []error }); ok {
		cause = &flow.Error{Message: errors.Join(joined.Unwrap()...).Error()}
	}
	defer s.release()
	return s.process.Fault(cause)
}

func (s *session) release() {
	s.ended = true
	s.unwatch()
	s.unlive()
	s.process.Release()
}

func (s *session) close() error {
	if s.ended {
		return nil
	}
	reply, err := process.Ask(s.process, s.options.HangTimeout, s.process.Close, &pb.Empty{})
	if s.count(reply); err == nil {
		err = wire.DecodeFaults(reply.Faults)
	}
	if err != nil {
		return s.fail(err)
	}
	s.release()
	return nil
}

func (s *session) count(reply *pb.Reply) {
	for name, n := range reply.GetCounts() {
		s.opened.Count(name, n)
	}
}
