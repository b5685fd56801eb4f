package files

import (
	"fmt"

	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/internal/recording"
)

// Sink writes a raw, WAV or SigMF file, a pipe or standard output.
type Sink struct {
	In flow.Input

	Path      flow.Path `param:"path,required" doc:"The file, or - for standard output."`
	Container string    `param:"container" default:"auto" choices:"auto|raw|wav" doc:"What surrounds the items. auto goes by the extension; wav on standard output feeds a player."`

	target  *recording.Target
	writer  recording.Writer
	stream  flow.Stream // as Setup last saw it
	written flow.Stream // as the writer knows it
}

// Setup checks that the file can hold the stream.
func (s *Sink) Setup(setup *flow.Setup) error {
	if s.stream = setup.In[0]; s.writer == nil {
		target, err := recording.NewTarget(string(s.Path), s.Container, s.stream)
		if err != nil {
			return err
		}
		s.target = target
	} else if s.stream.Type != s.written.Type {
		return &flow.Error{Message: fmt.Sprintf("%s already holds %s items, and cannot go on with %s", s.Path, s.written.Type, s.stream.Type), Hint: "write the new stream to another file"}
	}
	setup.Writes = s.target.Files
	return nil
}

// Open creates the file.
func (s *Sink) Open(env *flow.Env) (err error) {
	log, name := env.Log, string(s.Path)
	s.written = s.stream
	s.writer, err = s.target.Create(env.Context, env.Abandoned, func(warning string) { log.Warn(name + ": " + warning) })
	return err
}

// Work writes the items.
func (s *Sink) Work(*flow.Env) error {
	s.noteLabels()
	return s.writer.Write(s.In.Bytes())
}

// Flush notes the labels that came after their items.
func (s *Sink) Flush(*flow.Env) error {
	s.noteLabels()
	return nil
}

// noteLabels also makes labels of what a live change upstream did to the stream.
func (s *Sink) noteLabels() {
	if s.stream.Rate != s.written.Rate {
		s.writer.Label(flow.Label{Index: s.In.Index(), Key: flow.LabelRate, Value: s.stream.Rate})
	}
	if s.stream.Frequency != s.written.Frequency {
		s.writer.Label(flow.Label{Index: s.In.Index(), Key: flow.LabelFrequency, Value: s.stream.Frequency})
	}
	s.written = s.stream
	for _, l := range s.In.Labels() {
		s.writer.Label(l)
	}
}

// Close completes the file.
func (s *Sink) Close() error {
	writer := s.writer
	s.writer = nil
	return writer.Close()
}
