package files

import (
	"os"

	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/internal/stdio"
)

// Sink writes a file, a pipe or standard output.
type Sink struct {
	In flow.Input

	Path flow.Path `param:"path,required" doc:"The file, or - for standard output."`

	file *os.File
}

// Setup names the file.
func (s *Sink) Setup(setup *flow.Setup) error {
	if s.Path != "-" {
		setup.Writes = []string{string(s.Path)}
	}
	return nil
}

// Open creates the file.
func (s *Sink) Open(env *flow.Env) (err error) {
	if s.Path == "-" {
		s.file, err = stdio.Dup(os.Stdout)
	} else {
		s.file, err = stdio.Create(env.Context, string(s.Path))
	}
	return err
}

// Work writes the items.
func (s *Sink) Work(*flow.Env) error {
	_, err := s.file.Write(s.In.Bytes())
	return err
}

// Close closes the file.
func (s *Sink) Close() error { return s.file.Close() }
