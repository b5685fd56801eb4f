package endpoint

import "github.com/flowrun/flowrun/flow"

// Sink writes to whatever its path names: a file, a sound card or a socket.
type Sink struct {
	In flow.Input

	Path      flow.Path `param:"path,required" doc:"A file, - for standard output, audio: or audio:DEVICE, or udp://, tcp:// or zmq:// with HOST:PORT."`
	Container string    `param:"container" default:"auto" choices:"auto|raw|wav" doc:"What surrounds the items of a file, as for file_sink."`

	chosen chosen
}

// Setup picks the block that writes to the path.
func (s *Sink) Setup(setup *flow.Setup) (err error) {
	if s.chosen.delegate == nil {
		if s.chosen.delegate, err = choose(sinks(), s.Path); err != nil {
			return err
		}
	}
	s.chosen = s.chosen.private()
	if err := offer(s.chosen.delegate, "container", s.Container); err != nil {
		return err
	}
	return s.chosen.Setup(setup)
}

// Open opens the file, sound card or socket.
func (s *Sink) Open(env *flow.Env) error { return s.chosen.start(env) }

// Work writes the items.
func (s *Sink) Work(env *flow.Env) error { return s.chosen.lend(&s.In, env, flow.Worker.Work) }

// Flush writes what is still held.
func (s *Sink) Flush(env *flow.Env) error { return s.chosen.lend(&s.In, env, flush) }

// Close closes what Open opened.
func (s *Sink) Close() error { return s.chosen.stop() }
