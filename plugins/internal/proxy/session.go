package proxy

import (
	"cmp"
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
	begun   bool // a call is with the plugin, unless there is an error in unsent
	unsent  error

	context context.Context // of the epoch
	epoch   uint64
	// These end the watches on that context, on the block's life and on the run's.
	unwatch, unlive, unabandon func() bool

	mapped      []mapping
	lastMapping uint64
	posted      []int // by port: messages that the plugin has, and has not taken
	counters    map[string]bool
	warned      bool
}

func (w *worker) start() (*session, error) {
	file := w.kind.file
	if err := file.verify(w.options.SHA256); err != nil {
		return nil, err
	}
	p, err := file.start(w.opened.Log)
	if err != nil {
		return nil, err
	}
	s := &session{
		worker: w, process: p, posted: make([]int, len(w.states)), counters: map[string]bool{}, unwatch: func() bool { return false },
		bell: wire.Bell{Socket: p.Socket, Crowded: true, Patience: max(time.Second, cmp.Or(w.options.HangTimeout, process.Patience))},
	}
	s.watchLife()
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
	// What ended before the block was open may have been told too early.
	if s.unwatchLife(); opened.Spins {
		s.bell.Own, s.bell.Other = &p.Area.Host, &p.Area.Plugin
	}
	s.watchLife()
	return s, nil
}

// adopt checks that the running block is what the plan was made for.
func (s *session) adopt(r *pb.Resolved) error {
	if err := cmp.Or(unmet(r.GetNeeds()), wire.DecodeFaults(r.GetFaults())); err != nil {
		return err
	}
	sameType := func(a, b *pb.Stream) bool { return a.Type == b.Type }
	if !samePorts(r.GetPorts(), s.ports) || !proto.Equal(r.GetShape(), s.resolved.Shape) || !slices.EqualFunc(r.GetOutputs(), s.resolved.Outputs, sameType) {
		return &flow.Error{Message: "the block's ports or shape are not those that were planned", Hint: "if the plugin has been rebuilt, start the run again"}
	}
	s.applied = s.config
	return nil
}

func (s *session) watchLife() {
	s.unlive, s.unabandon = s.watch(s.opened.Context, &pb.Interruption{}), s.watch(s.opened.Abandoned, &pb.Interruption{Abandoned: true})
}

func (s *session) unwatchLife() {
	s.unlive()
	s.unabandon()
}

// watch passes the end of a context on to the plugin.
func (s *session) watch(ctx context.Context, news *pb.Interruption) (stop func() bool) {
	p := s.process
	return context.AfterFunc(ctx, func() {
		_, _ = process.Ask(p, 0, p.Interrupt, news) // a call finds out if it has died
	})
}

// begin starts a call of Work where the plugin is quick to answer, and nothing need be asked first.
func (s *session) begin(ctx context.Context) bool {
	if s.bell.Own == nil || s.applied != s.config {
		return false
	}
	s.begun, s.unsent = true, s.ask(ctx, wire.Work)
	return s.unsent == nil
}

// call makes a call, or completes the one that was begun. After any error but
// the block's end, the process is gone.
func (s *session) call(ctx context.Context, operation uint64) error {
	err := s.unsent
	if !s.begun {
		if err = s.change(); err == nil {
			err = s.ask(ctx, operation)
		}
		if err == nil {
			s.bell.Watch(s.bell.Rung)
		}
	}
	if s.begun = false; err == nil && !s.bell.Take() {
		err = s.sleep()
	}
	if err != nil {
		return s.fail(err)
	}
	return s.receive()
}

// change sends the settings and inputs, if they have changed since the last call.
func (s *session) change() error {
	if s.applied == s.config {
		return nil
	}
	resolved, err := process.Ask(s.process, s.options.HangTimeout, s.process.Change, s.config)
	if err != nil {
		return err
	}
	return s.adopt(resolved)
}

func (s *session) ask(ctx context.Context, operation uint64) error {
	if ctx != s.context {
		s.unwatch()
		s.epoch++
		s.context, s.unwatch = ctx, s.watch(ctx, &pb.Interruption{Epoch: s.epoch})
	}
	s.process.Area.Operation, s.process.Area.Epoch = operation, s.epoch
	err := s.send()
	if errors.Is(err, os.ErrDeadlineExceeded) {
		return &flow.Error{Message: "it does not read its socket"}
	}
	return err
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
	s.unwatchLife()
	s.process.Release()
}

func (s *session) close() error {
	if s.ended {
		return nil
	}
	reply, err := process.Ask(s.process, s.options.HangTimeout, s.process.Close, &pb.Empty{})
	if err == nil {
		err = cmp.Or(s.count(reply), wire.DecodeFaults(reply.Faults))
	}
	if err != nil {
		return s.fail(err)
	}
	s.release()
	return nil
}
