package files

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/internal/recording"
	"github.com/flowrun/flowrun/internal/stdio"
)

// Source reads a file, a pipe or standard input.
type Source struct {
	Out flow.Output

	Path      flow.Path `param:"path,required" doc:"The file, or - for standard input."`
	Format    flow.Type `param:"format" doc:"Item type, where the file's name or header does not tell it."`
	Rate      float64   `param:"rate" unit:"Hz" min:"0" doc:"Sample rate; overrides the file's own."`
	Frequency float64   `param:"frequency" unit:"Hz" doc:"Centre frequency; overrides the file's own."`
	Repeat    bool      `param:"repeat" default:"false" doc:"Start again at the end, for ever."`

	layout *recording.Layout
	pipe   bool
	file   *os.File
	reader interface {
		read(env *flow.Env, room []byte) (items int, err error)
		close()
	}
}

// Setup finds the file and states its stream.
func (s *Source) Setup(setup *flow.Setup) error {
	path, format, size := string(s.Path), s.Format, int64(recording.Endless)
	if format == 0 && format.UnmarshalText([]byte(strings.TrimPrefix(filepath.Ext(path), "."))) != nil {
		return &flow.Error{Param: "path", Message: "the name does not tell the item type", Hint: "add format: cu8"}
	}
	if s.pipe = path == "-"; !s.pipe {
		info, err := os.Stat(path)
		if err != nil {
			return &flow.Error{Param: "path", Err: err}
		}
		if s.pipe = !info.Mode().IsRegular(); !s.pipe {
			size = info.Size()
		}
		setup.Reads = []string{path}
	}
	s.layout = recording.Raw(path, recording.Encoding{Type: format}, 0, size)
	setup.Out[0] = flow.Stream{Type: format, Rate: s.Rate, Frequency: s.Frequency}
	if !s.Repeat {
		setup.Out[0].Length = uint64(s.layout.Items())
	}
	return nil
}

// Open opens the file.
func (s *Source) Open(env *flow.Env) (err error) {
	if s.Path == "-" {
		s.file, err = stdio.Dup(os.Stdin)
	} else {
		s.file, err = stdio.Open(s.layout.Data)
	}
	if err != nil {
		return err
	}
	for _, warning := range s.layout.Warnings {
		env.Log.Warn(string(s.Path) + ": " + warning)
	}
	if s.pipe {
		s.reader, err = newPipeReader(s.file, string(s.Path), s.layout.Encoding)
	} else {
		s.reader, err = newRegularReader(s.file, s.layout, s.Repeat)
	}
	if err != nil {
		return errors.Join(err, s.file.Close())
	}
	return nil
}

// Work reads the next items.
func (s *Source) Work(env *flow.Env) error {
	n, err := s.reader.read(env, s.Out.Bytes())
	s.Out.Produce(n)
	if errors.Is(err, io.EOF) {
		return io.EOF
	}
	return err
}

// Close closes the file.
func (s *Source) Close() error {
	s.reader.close()
	return s.file.Close()
}
